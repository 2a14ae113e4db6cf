#pragma once

#include <cstddef>
#include <string>

#include "core/features/feature_reader.hpp"
#include "core/model/model.hpp"

namespace junkd {

// What turns a likelihood ratio into a verdict.
struct Policy {
  double prior = 0.5;
  double threshold = 0.9;
  double unsure_threshold = 0.2;
  std::size_t min_lessons = 100;
};

// What `basis` lacks to be ready, as one line; empty if it is ready.
std::string what_is_lacking(const Basis& basis, std::size_t min_lessons);

Verdict verdict_at(double log_odds, const Policy& policy);

// A model that is not ready still gives its best likelihood ratio, with the verdict not_ready.
Judgement judge(const Features& features, const Lookup& lookup, const Policy& policy);

Explanation explain(const NamedFeatures& named, const Lookup& lookup, const Policy& policy);

}  // namespace junkd
