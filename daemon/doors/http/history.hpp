#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/service/reports.hpp"

namespace junkd::http {

// The headers by which people know a message, decoded and cut to a length that a list can show.
struct Headline {
  std::string from;
  std::string to;
  std::string subject;

  static Headline of(std::string_view message);
};

// A scanned message. Whatever takes time to work out waits until somebody looks.
class RecentMessage {
 public:
  // Views of bytes that must outlive it.
  struct Text {
    std::string_view kept;  // the part that junkd reads
    std::string_view door;
    std::string_view queue_id;
    std::string_view recipient;
  };

  RecentMessage(std::int64_t number, Time arrival, Text bytes, Judgement verdict);

  const std::int64_t id;
  const Time arrived;
  const Text text;
  const Judgement judgement;
  mutable std::atomic<double> latest_log_odds;  // as of the last look, which may be after more lessons

  [[nodiscard]] const Headline& headline() const;

  // Whether the headline, recipient or queue id holds each of `words`, which are folded().
  [[nodiscard]] bool mentions(const std::vector<std::string>& words) const;

 private:
  mutable std::once_flag decoded_;
  mutable Headline headline_;
  mutable std::string searchable_;
};

// The latest live mail, in memory only. Any thread may call it.
class History {
 public:
  using Entry = std::shared_ptr<const RecentMessage>;

  static constexpr std::size_t max_bytes = std::size_t{32} << 20;

  // Ids count up from `start`, so that a page left open over a restart cannot teach the wrong message.
  explicit History(Time start) : next_id_(start.time_since_epoch().count()) {}

  // Drops the oldest messages to keep within `capacity` and max_bytes.
  void add(std::string_view message, const Envelope& envelope, const Judgement& judgement, Time now,
           std::size_t capacity);

  [[nodiscard]] std::vector<Entry> newest_first() const;

  // Throws Error (no_input) if the message has left the history.
  [[nodiscard]] Entry find(std::int64_t id) const;

 private:
  struct Block;
  struct Held {
    Entry entry;
    std::size_t bytes = 0;  // its share of its block
  };

  void store(RecentMessage::Text text, const Judgement& judgement, Time now);

  mutable std::mutex mutex_;
  std::int64_t next_id_;
  std::shared_ptr<Block> block_;  // the one being filled
  std::deque<Held> held_;
  std::size_t bytes_ = 0;
};

}  // namespace junkd::http
