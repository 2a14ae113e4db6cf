#pragma once

#include <string>
#include <string_view>

#include "daemon/net/conversation.hpp"

namespace junkd::http {

struct Dialogue {
  std::string replies;
  bool closed = false;
};

// Plays the server's part, feeding `input` in pieces of `piece` bytes. Work must finish at once.
inline Dialogue talk(Conversation& conversation, std::string_view input, std::size_t piece) {
  Dialogue dialogue;
  for (std::size_t at = 0; at < input.size() && !dialogue.closed; at += piece) {
    auto next = conversation.receive(input.substr(at, piece), dialogue.replies);
    while (next == Conversation::Next::work) {
      conversation.work([] {});
      next = conversation.receive("", dialogue.replies);
    }
    dialogue.closed = next == Conversation::Next::close;
  }
  return dialogue;
}

}  // namespace junkd::http
