#include "daemon/http/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/ascii.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/message_buffer.hpp"
#include "daemon/http/text.hpp"

namespace junkd::http {
namespace {

constexpr std::size_t max_headline_bytes = 1000;

// Copying a small message costs the scan less than reducing it would.
constexpr std::size_t max_bytes_kept_whole = std::size_t{64} << 10;

std::string part_to_keep(std::string_view message) {
  if (message.size() <= max_bytes_kept_whole) return std::string(message);
  MessageBuffer buffer;
  buffer.append(message);
  return std::string(buffer.view());
}

std::size_t bytes_of(const RecentMessage& message) {
  return message.kept.size() + message.queue_id.size() + message.recipient.size();
}

}  // namespace

Headline Headline::of(std::string_view message) {
  Headline headline;
  HeaderCursor cursor(message);
  while (const auto header = cursor.next()) {
    const auto keep = [&](std::string_view name, std::string& value) {
      if (value.empty() && ascii::equal_ignoring_case(header->name, name)) {
        value = decode_header(header->value.substr(0, max_headline_bytes));
      }
    };
    keep("From", headline.from);
    keep("To", headline.to);
    keep("Subject", headline.subject);
  }
  return headline;
}

RecentMessage::RecentMessage(std::int64_t number, Time arrival, std::string_view message,
                             const Envelope& envelope, Judgement verdict)
    : id(number),
      arrived(arrival),
      kept(part_to_keep(message)),
      door(envelope.door),
      queue_id(envelope.queue_id.substr(0, max_headline_bytes)),
      recipient(envelope.recipient.substr(0, max_headline_bytes)),
      judgement(std::move(verdict)),
      latest_log_odds(judgement.log_odds()) {}

const Headline& RecentMessage::headline() const {
  std::call_once(decoded_, [this] {
    headline_ = Headline::of(kept);
    searchable_ = folded(
        fmt::format("{} {} {} {} {}", headline_.from, headline_.to, headline_.subject, recipient, queue_id));
  });
  return headline_;
}

bool RecentMessage::mentions(const std::vector<std::string>& words) const {
  return std::ranges::all_of(words, [this](const std::string& word) {
    std::ignore = headline();
    return searchable_.find(word) != std::string::npos;
  });
}

void History::add(std::string_view message, const Envelope& envelope, const Judgement& judgement, Time now,
                  std::size_t capacity) {
  Entry entry;
  if (capacity > 0) entry = std::make_shared<RecentMessage>(next_id_++, now, message, envelope, judgement);

  const std::scoped_lock lock(mutex_);
  if (entry) {
    bytes_ += bytes_of(*entry);
    entries_.push_back(std::move(entry));
  }
  while (entries_.size() > capacity || bytes_ > max_bytes) {
    bytes_ -= bytes_of(*entries_.front());
    entries_.pop_front();
  }
}

std::vector<History::Entry> History::newest_first() const {
  const std::scoped_lock lock(mutex_);
  return {entries_.rbegin(), entries_.rend()};
}

History::Entry History::find(std::int64_t id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, id, [](const Entry& entry) { return entry->id; });
  if (found == entries_.end()) {
    throw Error(Fault::no_input, "that message is no longer among the recent mail");
  }
  return *found;
}

}  // namespace junkd::http
