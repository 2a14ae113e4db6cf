// Prints the texts that junkd decodes from one message, for formats_check.py and headers_check.py: for each
// subject, From, file name and body a letter that says which it is, the text, and a NUL.

#include <iostream>
#include <iterator>

#include "core/features/header_features.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/part_text.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

void print_texts(std::string_view bytes) {
  const auto message = PartSplitter::split(bytes);
  HeaderCursor cursor(message.headers(message.parts.front()));
  while (const auto header = cursor.next()) {
    const bool is_subject = ascii::equal_ignoring_case(header->name, "subject");
    if (!is_subject && !ascii::equal_ignoring_case(header->name, "from")) continue;
    std::cout << (is_subject ? 'S' : 'F') << decode_header(header->value, header_charset(message)) << '\0';
  }
  PartDecoder decoder;
  for (const auto& part : message.parts) {
    if (!part.content.file_name.empty()) std::cout << 'N' << part.content.file_name << '\0';
    if (part.kind == PartKind::message) {
      print_texts(decoder.bytes(message, part));
    } else if (part.kind != PartKind::attachment) {
      std::cout << 'T' << decoder.text(message, part, part.kind == PartKind::html) << '\0';
    }
  }
}

}  // namespace
}  // namespace junkd

int main() { junkd::print_texts(std::string(std::istreambuf_iterator<char>(std::cin), {})); }
