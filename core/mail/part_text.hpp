#pragma once

#include <string>
#include <string_view>

#include "core/mail/part_splitter.hpp"

namespace junkd {

// Decodes the bodies of parts, reusing its memory. Each result lasts until the next call.
class PartDecoder {
 public:
  std::string_view bytes(const SplitMessage& message, const Part& part);

  // Valid UTF-8, by the label in the part's headers or, failing that, in the markup of a page.
  std::string_view text(const SplitMessage& message, const Part& part, bool is_page);

 private:
  std::string bytes_;
  std::string text_;
};

}  // namespace junkd
