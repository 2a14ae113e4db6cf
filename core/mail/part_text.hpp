#pragma once

#include <string>
#include <string_view>

#include "core/mail/part_splitter.hpp"

namespace junkd {

// Decodes the bodies of parts, reusing its memory. Each result lasts until the next call.
class PartDecoder {
 public:
  std::string_view bytes(const SplitMessage& message, const Part& part);

  // Valid UTF-8, by the label in the part's headers or, failing that, in its HTML.
  std::string_view text(const SplitMessage& message, const Part& part);

 private:
  std::string bytes_;
  std::string text_;
};

}  // namespace junkd
