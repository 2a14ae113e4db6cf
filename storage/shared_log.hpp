#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/learning/lesson.hpp"
#include "storage/postgres.hpp"

namespace junkd {

// A cluster's ordered log of lessons in PostgreSQL. It holds the latest entry for each lesson and nothing
// older, so it is no larger than the model. Members block and throw Error, after which it must be dropped.
class SharedLog {
 public:
  struct Head {
    std::int64_t cluster = 0;
    std::uint64_t hash_seed = 0;
    std::int64_t position = 0;  // of the latest entry
    std::int64_t horizon = 0;   // removals up to here may have been dropped
  };

  struct Entry {
    LessonKey key;
    Time changed_at;
    std::optional<std::string> lesson;    // a record; none if the lesson was removed
    std::optional<std::string> features;  // a record, if the lesson keeps them
    std::int64_t position = 0;
  };

  // Makes the tables if they are missing, and starts to listen for other hosts' entries.
  explicit SharedLog(const std::string& uri);

  // Nothing if no host has founded the cluster. Raises its formats to this junkd's, and throws
  // Error (config) if they are later ones.
  std::optional<Head> head();

  // Starts a cluster with this seed, unless there is one. With `over_empty`, one that has no entry gives way.
  void found(std::uint64_t hash_seed, bool over_empty);

  // Gives the cluster another number, so that every host joins it again.
  void renew(std::int64_t cluster);

  // Of two entries for a lesson the one changed later stands, or on a tie the one appended later. Either
  // way it moves to the end of the log, so that the loser's host fetches it. Repeating this is harmless.
  void append(std::int64_t cluster, const std::vector<Entry>& entries);

  // Entries become visible in the order of their positions, so a reader that resumes never skips one.
  std::vector<Entry> entries_after(std::int64_t position, std::size_t most);

  std::set<LessonKey> lesson_keys();  // without those that were removed

  // Drops the removals that are older than `age`, or beyond the latest `most`, and moves the horizon.
  void compact(std::chrono::seconds age, std::size_t most);

  [[nodiscard]] postgres::Connection& connection() { return connection_; }

 private:
  postgres::Connection connection_;
};

}  // namespace junkd
