#pragma once

#include <string>
#include <string_view>

#include "core/mail/text_search.hpp"

// The lexical rules of CSS (CSS Syntax 3, section 4). Each function takes linear time.
namespace junkd::css {

inline constexpr CharacterSet in_name([](char c) {
  return is_alphanumeric(c) || c == '-' || c == '_' || (c & 0x80) != 0;
});

// `css` with a space for each comment: itself, or a view of `storage`. All else here expects no comments.
std::string_view without_comments(std::string_view css, std::string& storage);

// Takes all before the first of `stops` that is outside strings and brackets, and leaves that one.
std::string_view take_balanced(std::string_view& css, const CharacterSet& stops);

// Takes a name, which may be empty, and undoes its escapes. Names of things in CSS ignore letter case.
std::string take_name(std::string_view& css);

// Takes the next of the parts that white space, commas and slashes divide a value into.
std::string_view take_component(std::string_view& value);

// Of "name(arguments)", and empty for anything else.
struct Call {
  std::string_view name;
  std::string_view arguments;
};
Call call_in(std::string_view component);

constexpr std::string_view trimmed(std::string_view css) { return ascii::trim(css, " \t\r\n\f"); }

// Whether `word` is one of `words`, which have spaces between them.
constexpr bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (ascii::equal_ignoring_case(take_until(words, ' '), word)) return true;
  }
  return false;
}

}  // namespace junkd::css
