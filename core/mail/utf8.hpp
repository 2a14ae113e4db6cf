#pragma once

#include <unicode/utf8.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace junkd {

// Takes the first character off `text`, which is not empty. The result is negative if it is not UTF-8.
inline UChar32 take_character(std::string_view& text) {
  UChar32 character = 0;
  std::size_t size = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro
  U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), size, text.size(), character);
  text.remove_prefix(size);
  return character;
}

inline void append_character(char32_t character, std::string& text) {
  std::array<char, U8_MAX_LENGTH> bytes;
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, character);
  for (std::size_t i = 0; i < size; ++i) text += bytes[i];
}

}  // namespace junkd
