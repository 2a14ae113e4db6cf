#pragma once

#include <cstdint>

#include "core/model/judgement.hpp"

namespace junkd {

// The share of spam in live mail, estimated from the posteriors that it gets: an on-line form of the EM
// algorithm of Saerens, Latinne and Decaestecker (2002). Lessons say nothing about it. Not thread-safe.
struct TrafficPrior {
  double share = 0.25;  // low at first, because tagging good mail is the worse mistake
  std::uint64_t scanned = 0;
  std::uint64_t judged = 0;  // by a model that was ready
  double pending_sum = 0;    // of the posteriors since `share` last moved

  void observe(const Judgement& judgement);

  // Bounded so that, even in a flood of spam, only a message with evidence against it reaches `threshold`.
  [[nodiscard]] double prior(double threshold) const;

  bool operator==(const TrafficPrior&) const = default;
};

}  // namespace junkd
