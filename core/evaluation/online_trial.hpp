#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "core/evaluation/memory_archive.hpp"
#include "core/evaluation/metrics.hpp"
#include "core/learning/learner.hpp"
#include "core/model/traffic_prior.hpp"

namespace junkd {

// Plays mail through a scratch model as a daemon would meet it: each message is scored as live traffic and
// only then learnt.
class OnlineTrial {
 public:
  struct Options {
    Policy policy;  // its prior is not used
    SizeLimits limits;
    std::optional<double> fixed_prior;
    std::size_t warmup = 0;
    bool errors_only = false;  // after the warm-up, only mistakes are taught, as feedback
  };

  explicit OnlineTrial(const Options& options);

  // Nothing during the warm-up.
  std::optional<Trial> play(const MessageId& id, std::shared_ptr<const Features> features, Label label);

 private:
  Options options_;
  Ledger ledger_;
  MemoryArchive archive_;
  Learner learner_{ledger_, archive_};
  TrafficPrior traffic_;
  std::size_t played_ = 0;
};

}  // namespace junkd
