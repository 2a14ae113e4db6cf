#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "storage/outbox.hpp"
#include "storage/shared_log.hpp"

namespace junkd {

// A host's own model, as replication sees it. Members may wait for its database, and throw Error.
class Replica {
 public:
  struct Introduction {
    std::optional<Membership> membership;
    std::uint64_t hash_seed = 0;
    bool has_lessons = false;
  };

  struct Outgoing {
    std::optional<Membership> membership;  // a restore may have changed it
    std::vector<SharedLog::Entry> entries;
    std::int64_t last_serial = 0;
  };

  // What is applied together, and only if the membership is still `from`.
  struct Step {
    Membership from;
    Membership to;
    std::int64_t sent_serial = 0;                 // the outbox up to here is in the log
    std::vector<SharedLog::Entry> entries;        // from the log
    std::optional<std::set<LessonKey>> log_keys;  // if given, lessons that are not among them go
  };

  virtual ~Replica() = default;

  virtual Introduction introduce() = 0;

  // A host without lessons takes the cluster's hash seed, and one with lessons puts them all in its outbox.
  // False if it has lessons and another seed.
  virtual bool enlist(const Membership& membership, std::uint64_t hash_seed) = 0;

  virtual Outgoing outgoing(std::size_t most) = 0;
  virtual void apply(const Step& step) = 0;

  [[nodiscard]] virtual std::size_t most_lessons() const = 0;

  // Called after each transaction, on any thread. Null ends the calls.
  virtual void on_commit(std::function<void()> listener) = 0;
};

}  // namespace junkd
