#include "daemon/mailboxes/training/mailbox_memory.hpp"

#include <xxhash.h>

#include <algorithm>

#include "storage/codec.hpp"

namespace junkd {

template <>
struct codec::Layout<MailboxMemory::Message> {
  static auto of(auto& m) { return std::tie(m.key, m.sign); }
};

template <>
struct codec::Layout<MailboxMemory::Folder> {
  static auto of(auto& f) { return std::tie(f.stamp, f.due, f.messages); }
};

template <>
struct codec::Layout<MailboxMemory> {
  static auto of(auto& m) {
    return std::tie(m.saved_at, m.habits.first_look, m.habits.sorts_until, m.habits.reads_junk_until,
                    m.habits.junk_filed_since, m.taken.ham, m.taken.spam, m.newsletters, m.folders);
  }
};

namespace {

constexpr std::uint8_t format_version = 1;

}  // namespace

Sign MailboxMemory::Folder::sign_of(std::uint32_t key) const {
  const auto found = std::ranges::lower_bound(messages, key, {}, &Message::key);
  return found != messages.end() && found->key == key ? found->sign : Sign::not_examined;
}

MailboxMemory MailboxMemory::from_notes(std::string_view notes, Time now) {
  codec::Decoder decoder(notes);
  if (notes.empty() || decoder.next<std::uint8_t>() != format_version) return {.habits = {.first_look = now}};
  return decoder.next<MailboxMemory>();
}

std::string MailboxMemory::as_notes() const { return codec::encode(format_version, *this); }

std::uint64_t hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace junkd
