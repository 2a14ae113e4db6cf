#pragma once

#include <cstdint>
#include <string>

namespace junkd {

// What a character beyond ASCII is to the tokeniser, from ICU's data.
struct Letter {
  enum class Kind : std::uint8_t {
    separator = 1,
    invisible,  // zero-width characters, soft hyphens, variation selectors
    alone,      // a word by itself: CJK and other scripts without spaces, emoji, currency signs
    latin,
    cyrillic,
    other,  // letters of other scripts, digits, combining marks
  };

  Kind kind;
  bool needs_context;  // `folded` is the character itself, and its word must go through normalise()
  char16_t twin;       // the lower-case ASCII letter that it can pass for, or 0
  char32_t folded;     // after compatibility and case folding
};

// Thread-safe. Each character is looked up in ICU once.
Letter letter_of(char32_t character);

// Compatibility and case folding of a whole word (NFKC_Casefold), less the accents that combine with nothing.
void normalise(std::string& word);

}  // namespace junkd
