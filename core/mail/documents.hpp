#pragma once

#include <cstdint>
#include <string_view>

#include "core/mail/decoding.hpp"

namespace junkd {

// Files that open in a browser or a calendar with one click, and are read like the message's own text.
enum class Document : std::uint8_t { none, page, calendar };

// By a part's type or file name or, if it is an attachment, by how it starts: the sender chooses all three.
// `body` is still in its transfer encoding; only its first lines are looked at.
Document document_in(const ContentInfo& content, std::string_view body);

}  // namespace junkd
