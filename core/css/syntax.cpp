#include "core/css/syntax.hpp"

#include <charconv>

#include "core/mail/utf8.hpp"

namespace junkd::css {
namespace {

constexpr std::size_t longest_hex_escape = 6;

// Where the escape, string or unquoted URL that starts at `at` ends. Nothing inside these is syntax.
std::size_t end_of_literal(std::string_view css, std::size_t at) {
  char closing = css[at];
  if (closing == '\\') return at + 1;
  if (closing == '(' && at >= 3 && ascii::equal_ignoring_case(css.substr(at - 3, 3), "url")) {
    const auto first = css.find_first_not_of(" \t\r\n\f", at + 1);
    if (first != css.npos && css[first] != '"' && css[first] != '\'') closing = ')';
  }
  if (closing != '"' && closing != '\'' && (closing != ')' || css[at] == ')')) return at;
  for (++at; at < css.size() && css[at] != closing && (closing == ')' || css[at] != '\n'); ++at) {
    if (css[at] == '\\') ++at;
  }
  return at;
}

constexpr CharacterSet nests([](char c) {
  return std::string_view("\\\"'()[]{}").find(c) != std::string_view::npos;
});

}  // namespace

std::string_view without_comments(std::string_view css, std::string& storage) {
  if (css.find("/*") == css.npos) return css;
  storage.clear();
  std::size_t copied = 0;
  for (std::size_t at = 0; at + 1 < css.size(); ++at) {
    if (css[at] == '/' && css[at + 1] == '*') {
      storage.append(css.substr(copied, at - copied)) += ' ';
      at = std::min(css.find("*/", at + 2), css.size() - 2) + 1;
      copied = at + 1;
    } else if (nests(css[at])) {
      at = end_of_literal(css, at);
    }
  }
  return storage.append(css.substr(copied));
}

std::string_view take_balanced(std::string_view& css, const CharacterSet& stops) {
  std::string closings;
  std::size_t at = 0;
  for (; at < css.size() && !(stops(css[at]) && closings.empty()); ++at) {
    const char c = css[at];
    if (!nests(c)) continue;
    if (const auto end = end_of_literal(css, at); end != at) {
      at = end;
    } else if (c == '(' || c == '[' || c == '{') {
      closings += c == '(' ? ')' : c == '[' ? ']' : '}';
    } else if (closings.ends_with(c)) {
      closings.pop_back();
    }
  }
  const auto taken = css.substr(0, at);
  css.remove_prefix(taken.size());
  return taken;
}

std::string take_name(std::string_view& css) {
  std::string name(take_while(css, in_name));
  for (; css.size() >= 2 && css[0] == '\\'; name += take_while(css, in_name)) {
    css.remove_prefix(1);
    std::uint32_t number = 0;
    const auto digits = css.substr(0, longest_hex_escape);
    const auto size = std::from_chars(digits.begin(), digits.end(), number, 16).ptr - digits.begin();
    if (size == 0) {
      name += css[0];
    } else {
      append_character(std::min(number, 0x10FFFFU), name);
    }
    css.remove_prefix(size == 0 ? 1 : size);
    if (size > 0 && !css.empty() && is_space(css[0])) css.remove_prefix(1);
  }
  return name;
}

std::string_view take_component(std::string_view& value) {
  static constexpr CharacterSet divides([](char c) { return is_space(c) || c == ',' || c == '/'; });
  const auto component = take_balanced(value, divides);
  take_while(value, divides);
  return component;
}

Call call_in(std::string_view component) {
  const auto name = take_while(component, in_name);
  if (!component.starts_with('(')) return {};
  component.remove_prefix(1);
  static constexpr CharacterSet closes([](char c) { return c == ')'; });
  const auto arguments = take_balanced(component, closes);
  return component == ")" ? Call{name, trimmed(arguments)} : Call{};
}

}  // namespace junkd::css
