#pragma once

#include <span>
#include <string_view>

#include "core/css/look.hpp"
#include "core/html/tokeniser.hpp"

namespace junkd {

// Hears what an HTML or SVG document holds, in order. The views last for the call.
class PageListener {
 public:
  virtual ~PageListener() = default;

  // `base` is what relative links start from, or empty.
  virtual void element(std::string_view tag, std::span<const html::Attribute> attributes, css::Sight sight,
                       std::string_view base) = 0;

  // Text as a person reads it. Pieces of one sight join as on screen: only a break in the layout adds a
  // space. A word that is partly doubtful is doubtful as a whole.
  virtual void text(std::string_view piece, css::Sight sight) = 0;

  virtual void script(std::string_view code) = 0;

  // Something that is rare in honest HTML, such as "split-word".
  virtual void oddity(std::string_view name) = 0;
};

// Reads valid UTF-8 without NUL bytes, in linear time. Any text is a document.
void read_page(std::string_view document, PageListener& listener);

}  // namespace junkd
