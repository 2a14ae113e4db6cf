#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/learning/lesson.hpp"
#include "storage/sqlite.hpp"

namespace junkd {

// A host's place in a cluster's log.
struct Membership {
  std::int64_t cluster = 0;   // a random number that tells one log from another
  std::int64_t position = 0;  // every entry up to this one is applied here
  std::int64_t covered = 0;   // removals up to this position are applied here even if the log drops them

  bool operator==(const Membership&) const = default;
};

// The lessons that changed here and that the cluster's log has yet to hear of. It is written in the same
// transaction as they are, and only once the state has joined a cluster. Members throw Error.
class Outbox {
 public:
  struct Item {
    std::int64_t serial = 0;
    LessonKey key;
    Time changed_at;
  };

  explicit Outbox(sqlite::Database& database) : database_(database) {}

  [[nodiscard]] std::optional<Membership> membership();
  void set_membership(const Membership& membership);

  // Before any change, and again after a transaction has been rolled back.
  void load();

  // Replaces what is waiting for the same lesson.
  void note(const LessonKey& key, Time changed_at);
  // For changes that come from the log itself.
  void set_muted(bool muted) { muted_ = muted; }

  [[nodiscard]] std::vector<Item> oldest(std::size_t most);
  [[nodiscard]] bool holds(const LessonKey& key);
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }  // none until it has joined
  void remove_through(std::int64_t serial);

 private:
  sqlite::Database& database_;
  std::optional<std::size_t> size_;
  bool muted_ = false;
};

}  // namespace junkd
