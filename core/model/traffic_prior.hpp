#pragma once

#include <cstdint>

#include "core/model/judgement.hpp"
#include "core/time.hpp"

namespace junkd {

// The share of spam in live mail, estimated from the posteriors that it gets: an on-line form of the EM
// algorithm of Saerens, Latinne and Decaestecker (2002). Lessons say nothing about it. It moves in small
// steps, at most one an hour, in which a flood counts for no more than a trickle. Not thread-safe.
struct TrafficPrior {
  double share = 0.25;  // low at first, because tagging good mail is the worse mistake
  std::uint64_t scanned = 0;
  std::uint64_t steps = 0;

  // Since the last step.
  Time pending_since;
  std::uint64_t pending = 0;
  double pending_sum = 0;  // of the posteriors

  void observe(const Judgement& judgement, Time now);

  // Bounded so that only a message with evidence against it reaches `threshold`.
  [[nodiscard]] double prior(double threshold) const;

  bool operator==(const TrafficPrior&) const = default;
};

}  // namespace junkd
