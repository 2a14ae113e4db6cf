#include "storage/outbox.hpp"

#include "storage/codec.hpp"

namespace junkd {

std::optional<Membership> Outbox::membership() {
  auto row = database_.query("SELECT value FROM facts WHERE name = 'membership'");
  if (!row.next_row()) return std::nullopt;
  Membership membership;
  codec::Decoder(row.bytes(0))(membership.cluster, membership.position, membership.covered);
  return membership;
}

void Outbox::set_membership(const Membership& membership) {
  database_.run("REPLACE INTO facts VALUES ('membership', ?)",
                sqlite::Blob{codec::encode(membership.cluster, membership.position, membership.covered)});
  size_ = size_.value_or(0);
}

void Outbox::load() {
  muted_ = false;
  size_ = membership() ? std::optional<std::size_t>(database_.integer("SELECT count(*) FROM outbox"))
                       : std::nullopt;
}

void Outbox::note(const LessonKey& key, Time changed_at) {
  if (!size_ || muted_) return;
  if (!holds(key)) ++*size_;
  database_.run("REPLACE INTO outbox (user, message, changed_at) VALUES (?, ?, ?)", key.user,
                sqlite::blob_of(key.message), changed_at.time_since_epoch().count());
}

std::vector<Outbox::Item> Outbox::oldest(std::size_t most) {
  std::vector<Item> items;
  auto rows = database_.query("SELECT serial, user, message, changed_at FROM outbox ORDER BY serial LIMIT ?",
                              static_cast<std::int64_t>(most));
  while (rows.next_row()) {
    items.push_back({rows.integer(0),
                     {std::string(rows.bytes(1)), codec::Decoder(rows.bytes(2)).next<MessageId>()},
                     Time(Time::duration(rows.integer(3)))});
  }
  return items;
}

bool Outbox::holds(const LessonKey& key) {
  return database_.integer("SELECT 1 FROM outbox WHERE user = ? AND message = ?", key.user,
                           sqlite::blob_of(key.message)) != 0;
}

void Outbox::remove_through(std::int64_t serial) {
  database_.run("DELETE FROM outbox WHERE serial <= ?", serial);
  if (size_) *size_ -= static_cast<std::size_t>(database_.integer("SELECT changes()"));
}

}  // namespace junkd
