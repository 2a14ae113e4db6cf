#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/learning/fit.hpp"
#include "core/model/traffic_prior.hpp"

// The stored form of things, in SQLite and in the cluster's log. A record starts with the version of its
// layout, and decoding takes every version that was released. It ends in a checksum, because SQLite does not
// notice a flipped bit; decoding throws Damaged if that is wrong.
namespace junkd::records {

struct Damaged : Error {
  Damaged() : Error(Fault::bad_data, "a stored record fails its checksum") {}
};

std::string encode(const Lesson& lesson);
// `features`, the lesson's if it keeps them, supply what a record of version 1 lacks.
Lesson decode_lesson(std::string_view record, const Features* features = nullptr);

// The record says which fields there were, and the version of each one's tokens. A field that has been added
// or changed since comes back empty, and the others as they were.
std::string encode(const Features& features, std::span<const std::uint8_t> versions = field_versions);
Features decode_features(std::string_view record);

std::string encode(const TrafficPrior& traffic);
TrafficPrior decode_traffic(std::string_view record);

std::string encode_notes(std::string_view notes);
std::string decode_notes(std::string_view record);

// A part of the count table. Empty slots are left out.
std::string encode(std::span<const CountTable::Entry> slots);
std::vector<CountTable::Entry> decode_counts(std::string_view record);

// All of a Fit but its counts. It can be worked out again, so one of another version or for other fields
// decodes as none.
std::string encode(const Fit& fit, std::span<const std::uint8_t> versions = field_versions);
std::optional<Fit> decode_fit(std::string_view record, CountTable counts);

}  // namespace junkd::records
