#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "core/model/judgement.hpp"
#include "core/time.hpp"

// What a stored message shows of its delivery, and of what its user has done with it since.
namespace junkd {

enum class Attention : std::uint8_t {
  untouched,   // no mail client has seen it
  unread,      // a client has listed or moved it
  dealt_with,  // read, answered, forwarded or flagged
};

struct Delivery {
  // From the topmost Received header, else from Date. One that is long past or yet to come does not count.
  std::optional<Time> date;
  std::optional<Verdict> verdict;    // that junkd gave it
  std::optional<double> posterior;   // with that verdict
  std::optional<Attention> in_mbox;  // by Status, X-Status and X-Mozilla-Status, if it has one of them
  // What mail clients write into an mbox. In any other file, the sender may have written it.
  bool deleted = false;      // but not yet expunged, or in Gmail's Trash
  bool gmail_spam = false;   // by X-Gmail-Labels
  bool folder_data = false;  // no mail, but where an IMAP server keeps the state of an mbox
};

Delivery read_delivery(std::string_view headers, std::string_view verdict_header, Time now);

// By the folder and flags of a message's file. Nothing if it is not in a Maildir.
std::optional<Attention> attention_in_maildir(const std::filesystem::path& file);
bool is_deleted_in_maildir(const std::filesystem::path& file);

}  // namespace junkd
