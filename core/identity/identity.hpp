#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// Lessons are filed under what this folder computes, so no result in it may ever change. It decodes no
// charset and no HTML, and takes from the reading only the splitter's kept text and the transfer encodings.
namespace junkd {

struct SplitMessage;

// Names a message by its content. It survives delivery (line ends, folding, added and rewritten headers,
// our own tags), and two messages that only share a Message-ID get different ones.
using MessageId = std::array<std::uint8_t, 16>;

struct Identity {
  MessageId id{};
  std::optional<MessageId> former_id;  // what junkd 0.1.0 called the message, if that was something else
};

Identity identity_of(const SplitMessage& message, std::uint64_t seed, std::string_view own_subject_tag);

}  // namespace junkd
