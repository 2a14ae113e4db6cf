#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "daemon/service/cluster/replica.hpp"

namespace junkd {

// The steps that bring a host and a cluster's log together. PostgreSQL is only ever waited for on the
// caller's thread. Any step may throw Error or be cut short, and can be repeated.
class LogSync {
 public:
  LogSync(Replica& replica, SharedLog& log) : replica_(replica), log_(log) {}

  // Founds or joins the cluster if need be, then moves a batch each way. Says whether there was anything to
  // do. Throws Error (config) if this host cannot be mixed in.
  bool make_round();

  // Entries known to be in the log and not yet applied here, at most.
  [[nodiscard]] std::size_t lag() const {
    return static_cast<std::size_t>(std::max<std::int64_t>(0, head_.position - membership_.position));
  }
  [[nodiscard]] std::size_t position() const { return static_cast<std::size_t>(membership_.position); }

 private:
  void join(const std::optional<SharedLog::Head>& found);
  void pull();
  void refresh_head();
  void apply(Membership reached, Replica::Step step);

  Replica& replica_;
  SharedLog& log_;
  SharedLog::Head head_;
  Membership membership_;
  bool joined_ = false;
};

}  // namespace junkd
