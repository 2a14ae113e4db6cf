#pragma once

#include <cstdint>
#include <vector>

#include "core/features/feature_reader.hpp"
#include "core/learning/lesson.hpp"
#include "daemon/service/reports.hpp"

namespace junkd {

// One TeachRequest on its way: read on the caller's threads, then learnt on the Writer's.
struct TeachJob {
  TeachRequest request;
  std::uint64_t hash_seed = 0;
  std::vector<Reading> readings;  // one for each item
  TeachReport report;

  void read(const FeatureReader& reader, std::uint64_t its_seed);

  // What an item that has a label says.
  [[nodiscard]] Teaching teaching(std::size_t item, Time at) const;

  // Training shows only after a refit, and so does taking back anything but the latest feedback.
  [[nodiscard]] bool awaits_refit() const;
};

}  // namespace junkd
