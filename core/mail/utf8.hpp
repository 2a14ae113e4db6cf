#pragma once

#include <unicode/utf8.h>

#include <array>
#include <cstdint>
#include <memory>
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

// The longest start of `bytes` that is UTF-8 without NUL.
std::string_view valid_prefix(std::string_view bytes);

// A byte that is not UTF-8 stands for its Latin-1 character, and NUL is left out. Identities rest on this.
std::string made_valid(std::string_view bytes);

// Turns one charset into UTF-8, with iconv. For one thread at a time.
class Converter {
 public:
  Converter() = default;
  explicit Converter(const std::string& charset);

  // Whether iconv knows the charset. Only then can it convert.
  explicit operator bool() const { return descriptor_ != nullptr; }

  // Overwrites `text`. A byte that does not decode stands for its Latin-1 character.
  void convert(std::string_view bytes, std::string& text) const;

 private:
  struct Close {
    void operator()(void* descriptor) const;
  };
  std::unique_ptr<void, Close> descriptor_;
};

}  // namespace junkd
