#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "core/features/feature_reader.hpp"
#include "core/learning/expiry.hpp"
#include "core/model/decision.hpp"
#include "core/model/traffic_prior.hpp"
#include "daemon/service/reports.hpp"
#include "daemon/service/user_map.hpp"
#include "daemon/settings/settings.hpp"

namespace junkd {

// What a scan needs, fixed for as long as it holds the pointer. Only the Model changes underneath.
struct View {
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<const UserMap> users;
  std::uint64_t hash_seed = 0;
  std::shared_ptr<const FeatureReader> reader;  // follows from the seed and the settings
  std::shared_ptr<const Model> model;           // null while the database cannot be opened
  Status status;                                // the parts that come from the database
  std::optional<std::size_t> outbox;            // its size, once the state has joined a cluster
  std::optional<ino_t> database_inode;          // while it is open for writing

  [[nodiscard]] std::string user_for(std::string_view address) const;
};

// The meeting point of the threads that scan and those that change things. A scan waits for no longer
// than it takes to swap a pointer.
class LiveState {
 public:
  explicit LiveState(Settings settings);

  [[nodiscard]] std::shared_ptr<const View> view() const;
  void edit(const std::function<void(View&)>& change);
  void set_settings(Settings settings);

  [[nodiscard]] Policy policy(const Settings& settings) const;

  [[nodiscard]] TrafficPrior traffic() const;
  void set_traffic(const TrafficPrior& traffic);
  void observe(const Judgement& judgement);

 private:
  std::mutex editing_;
  mutable std::mutex mutex_;
  std::shared_ptr<const View> view_ = std::make_shared<View>();
  TrafficPrior traffic_;
};

// What the settings mean to the core.
FeatureReader reader_for(const Settings& settings, std::uint64_t hash_seed);
Policy policy_for(const Settings& settings, const TrafficPrior& traffic);
FitRules fit_rules_for(const Settings& settings);
SizeLimits size_limits_for(const Settings& settings);

}  // namespace junkd
