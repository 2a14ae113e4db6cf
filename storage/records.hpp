#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/learning/lesson.hpp"
#include "core/model/traffic_prior.hpp"

// The stored form of things, in SQLite and in the cluster's log. These layouts are released formats: a
// change needs a migration. Each record ends in a checksum, because SQLite does not notice a flipped bit;
// decoding throws Damaged if that is wrong.
namespace junkd::records {

struct Damaged : Error {
  Damaged() : Error(Fault::bad_data, "a stored record fails its checksum") {}
};

std::string encode(const Lesson& lesson);
Lesson decode_lesson(std::string_view record);

std::string encode(const Features& features);
Features decode_features(std::string_view record);

std::string encode(const TrafficPrior& traffic);
TrafficPrior decode_traffic(std::string_view record);

// A part of the count table. Empty slots are left out.
std::string encode(std::span<const CountTable::Entry> slots);
std::vector<CountTable::Entry> decode_counts(std::string_view record);

// What one change of a lesson does to the counts.
std::string encode(const std::vector<CountChange>& changes, const Features& features);
void replay_count_changes(std::string_view record, CountTable& counts);

}  // namespace junkd::records
