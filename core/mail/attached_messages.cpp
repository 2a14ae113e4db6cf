#include "core/mail/attached_messages.hpp"

#include "core/mail/part_splitter.hpp"

namespace junkd {

std::vector<std::string> attached_messages(std::string_view message) {
  const auto split = PartSplitter::split(message, PartSplitter::AttachedMessages::whole);
  std::vector<std::string> messages;
  std::string storage;
  for (const auto& part : split.parts) {
    if (part.kind != PartKind::message) continue;
    messages.emplace_back(undo_transfer_encoding(split.body(part), part.content.encoding, storage));
  }
  return messages;
}

}  // namespace junkd
