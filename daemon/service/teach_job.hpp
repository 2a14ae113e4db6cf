#pragma once

#include <memory>
#include <vector>

#include "daemon/service/live_state.hpp"
#include "daemon/service/reports.hpp"
#include "daemon/service/writer.hpp"

namespace junkd {

// One TeachRequest on its way: read on the caller's threads, then learnt on the Writer's.
class TeachJob {
 public:
  explicit TeachJob(TeachRequest request) : request_(std::move(request)) {}

  // Throws Error (usage) for a request that cannot be learnt.
  void read(const View& view);
  void learn(OpenModel& model, const LiveState& live);

  [[nodiscard]] const TeachRequest& request() const { return request_; }
  TeachReport report;

 private:
  struct Reading {
    MessageId id{};
    std::shared_ptr<const Features> features;
  };

  void read_messages(const FeatureReader& reader);

  TeachRequest request_;
  std::uint64_t hash_seed_ = 0;
  std::vector<Reading> readings_;
};

}  // namespace junkd
