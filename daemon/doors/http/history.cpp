#include "daemon/doors/http/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/ascii.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/message_buffer.hpp"
#include "daemon/doors/http/text.hpp"

namespace junkd::http {
namespace {

constexpr std::size_t max_headline_bytes = 1000;

// Copying a small message costs the scan less than reducing it would.
constexpr std::size_t max_bytes_kept_whole = std::size_t{64} << 10;

constexpr std::size_t block_bytes = std::size_t{256} << 10;
constexpr std::size_t block_messages = 128;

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

RecentMessage::RecentMessage(std::int64_t number, Time arrival, Text bytes, Judgement verdict)
    : id(number),
      arrived(arrival),
      text(bytes),
      judgement(std::move(verdict)),
      latest_log_odds(judgement.log_odds()) {}

const Headline& RecentMessage::headline() const {
  std::call_once(decoded_, [this] {
    headline_ = Headline::of(text.kept);
    searchable_ = folded(fmt::format("{} {} {} {} {}", headline_.from, headline_.to, headline_.subject,
                                     text.recipient, text.queue_id));
  });
  return headline_;
}

bool RecentMessage::mentions(const std::vector<std::string>& words) const {
  return std::ranges::all_of(words, [this](const std::string& word) {
    std::ignore = headline();
    return searchable_.find(word) != std::string::npos;
  });
}

// Messages share blocks, which live as long as any of them. A long-lived allocation for each message would
// fragment the heap, and that slowed the scans' own allocations by 4% of all their time.
struct History::Block {
  explicit Block(std::size_t size) { bytes.reserve(size); }

  [[nodiscard]] std::size_t room() const { return bytes.capacity() - bytes.size(); }

  std::string_view copy(std::string_view text) {
    const std::size_t start = bytes.size();
    return std::string_view(bytes += text).substr(start);
  }

  std::string bytes;
  std::array<std::optional<RecentMessage>, block_messages> messages;
  std::size_t count = 0;
};

void History::add(std::string_view message, const Envelope& envelope, const Judgement& judgement, Time now,
                  std::size_t capacity) {
  std::optional<MessageBuffer> reduced;
  if (capacity > 0 && message.size() > max_bytes_kept_whole) {
    reduced.emplace().append(message);
    message = reduced->view();
  }
  const auto cut = [](std::string_view text) { return text.substr(0, max_headline_bytes); };

  const std::scoped_lock lock(mutex_);
  if (capacity > 0) {
    store({message, envelope.door, cut(envelope.queue_id), cut(envelope.recipient)}, judgement, now);
  } else {
    block_.reset();
  }
  while (held_.size() > capacity || bytes_ > max_bytes) {
    bytes_ -= held_.front().bytes;
    held_.pop_front();
  }
}

void History::store(RecentMessage::Text text, const Judgement& judgement, Time now) {
  const std::size_t size = text.kept.size() + text.door.size() + text.queue_id.size() + text.recipient.size();
  if (!block_ || block_->count == block_messages || block_->room() < size) {
    if (block_ && !held_.empty()) {
      const std::size_t overhead = block_->room() + sizeof(Block);
      held_.back().bytes += overhead;
      bytes_ += overhead;
    }
    block_ = std::make_shared<Block>(std::max(size, block_bytes));
  }
  for (std::string_view* part : {&text.kept, &text.door, &text.queue_id, &text.recipient}) {
    *part = block_->copy(*part);
  }
  const RecentMessage& message = block_->messages[block_->count++].emplace(next_id_++, now, text, judgement);
  held_.push_back({Entry(block_, &message), size});
  bytes_ += size;
}

std::vector<History::Entry> History::newest_first() const {
  std::vector<Entry> entries;
  const std::scoped_lock lock(mutex_);
  entries.reserve(held_.size());
  for (const Held& held : std::views::reverse(held_)) entries.push_back(held.entry);
  return entries;
}

History::Entry History::find(std::int64_t id) const {
  const std::scoped_lock lock(mutex_);
  const std::int64_t age = next_id_ - id;
  if (age < 1 || age > std::ssize(held_)) {
    throw Error(Fault::no_input, "that message is no longer among the recent mail");
  }
  return held_.end()[-age].entry;
}

}  // namespace junkd::http
