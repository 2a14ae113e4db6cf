#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "core/ascii.hpp"

// Small searches in mail's ASCII syntax. Letter case never matters.
namespace junkd {

// A test of characters, made into a table so that scanning with it does not branch.
class CharacterSet {
 public:
  explicit constexpr CharacterSet(bool (*belongs)(char)) {
    for (std::size_t byte = 0; byte < members_.size(); ++byte)
      members_[byte] = belongs(static_cast<char>(byte));
  }
  constexpr bool operator()(char c) const { return members_[static_cast<unsigned char>(c)]; }

 private:
  std::array<bool, 256> members_{};
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return static_cast<unsigned char>((c | 0x20) - 'a') < 26; }
inline constexpr CharacterSet is_alphanumeric([](char c) { return is_digit(c) || is_letter(c); });
constexpr bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }
// White space as HTML and CSS have it.
inline constexpr CharacterSet is_space([](char c) {
  return c == ' ' || (c >= '\t' && c <= '\r' && c != '\v');
});

// A size such that at least that much of `text` is ASCII without NUL, found eight bytes at a time.
inline std::size_t plain_prefix_size(std::string_view text) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::size_t size = 0;
  for (std::uint64_t bytes = 0; size + sizeof bytes <= text.size(); size += sizeof bytes) {
    std::memcpy(&bytes, text.data() + size, sizeof bytes);
    if (((bytes | (bytes - ones)) & ones * 0x80) != 0) break;
  }
  return size;
}

inline bool is_ascii(std::string_view text) {
  return std::ranges::none_of(text.substr(plain_prefix_size(text)), [](char c) { return (c & 0x80) != 0; });
}

constexpr bool is_one_of(std::string_view text, std::span<const std::string_view> choices) {
  return std::ranges::any_of(choices, [&](auto choice) { return ascii::equal_ignoring_case(text, choice); });
}

// Where the lower-case `wanted` first occurs in `text`, or npos.
constexpr std::size_t find_ignoring_case(std::string_view text, std::string_view wanted) {
  for (std::size_t at = 0; at + wanted.size() <= text.size(); ++at) {
    if (ascii::lower(text[at]) == wanted[0] && ascii::starts_with_ignoring_case(text.substr(at), wanted))
      return at;
  }
  return std::string_view::npos;
}

constexpr bool holds_ignoring_case(std::string_view text, std::string_view wanted) {
  return find_ignoring_case(text, wanted) != std::string_view::npos;
}

constexpr bool holds_time_of_day(std::string_view value) {
  for (auto at = value.find(':', 1); at != std::string_view::npos; at = value.find(':', at + 1)) {
    if (at + 2 < value.size() && is_digit(value[at - 1]) && is_digit(value[at + 1]) &&
        is_digit(value[at + 2])) {
      return true;
    }
  }
  return false;
}

// Removes from `text`, and returns, its longest prefix of characters that are `wanted`.
template <typename Predicate>
constexpr std::string_view take_while(std::string_view& text, const Predicate& wanted) {
  std::size_t size = 0;
  while (size < text.size() && wanted(text[size])) ++size;
  const std::string_view taken(text.data(), size);
  text.remove_prefix(size);
  return taken;
}

constexpr std::string_view trim_blanks(std::string_view text) {
  take_while(text, is_blank);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Passes over what is not `wanted` and takes the run that follows. Empty only when `text` is used up.
template <typename Predicate>
constexpr std::string_view take_next(std::string_view& text, const Predicate& wanted) {
  take_while(text, [&](char c) { return !wanted(c); });
  return take_while(text, wanted);
}

// Takes what comes before the first `separator`, or everything, and removes the separator too.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const auto taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

}  // namespace junkd
