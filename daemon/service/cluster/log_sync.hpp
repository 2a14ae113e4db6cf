#pragma once

#include <algorithm>
#include <cstddef>

#include "daemon/service/writer.hpp"
#include "storage/shared_log.hpp"

namespace junkd {

// The steps that bring a host and a cluster's log together. PostgreSQL is only ever waited for on the
// caller's thread, never on the Writer's. Any step may throw Error or be cut short, and can be repeated.
class LogSync {
 public:
  LogSync(Writer& writer, SharedLog& log) : writer_(writer), log_(log) {}

  // Founds or joins the cluster unless this host is a member. A host without lessons takes the cluster's
  // hash seed, and one with lessons offers them all. Throws Error (config) if it cannot be mixed in.
  void join();

  // Each moves one batch after join(), and says whether there was any.
  bool push();
  bool pull();

  // Entries known to be in the log and not yet applied here, at most.
  [[nodiscard]] std::size_t lag() const {
    return static_cast<std::size_t>(std::max<std::int64_t>(0, head_.position - membership_.position));
  }
  [[nodiscard]] std::size_t position() const { return static_cast<std::size_t>(membership_.position); }

 private:
  void refresh_head();
  void drop_lessons_missing_from_log();
  void apply(Membership reached, const Writer::Task& changes);

  Writer& writer_;
  SharedLog& log_;
  SharedLog::Head head_;
  Membership membership_;
};

}  // namespace junkd
