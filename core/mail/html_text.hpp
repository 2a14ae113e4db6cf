#pragma once

#include <span>
#include <string_view>

#include "core/mail/html_style.hpp"

namespace junkd {

struct HtmlAttribute {
  std::string_view name;  // in lower case
  std::string_view value;
};

// Hears what an HTML document holds, in order. The views last for the call.
class HtmlListener {
 public:
  virtual ~HtmlListener() = default;

  virtual void element(std::string_view tag, std::span<const HtmlAttribute> attributes) = 0;

  // Text with its entities resolved. Pieces join as on screen: only a break in the layout adds a space.
  virtual void text(std::string_view piece, Hiding hiding) = 0;

  // Something that is rare in honest HTML, such as "split-word".
  virtual void oddity(std::string_view name) = 0;
};

// Reads valid UTF-8 without NUL bytes with libxml2's HTML parser, in linear time. Any text is a document.
void read_html(std::string_view html, HtmlListener& listener);

}  // namespace junkd
