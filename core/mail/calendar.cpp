#include "core/mail/calendar.hpp"

#include <array>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr auto shown_properties = std::to_array<std::string_view>(
    {"summary", "description", "location", "comment", "contact", "url", "attach", "conference"});

std::string take_unfolded_line(std::string_view& calendar) {
  std::string line;
  for (bool folded = true; folded;) {
    line += take_until(calendar, '\n');
    if (line.ends_with('\r')) line.pop_back();
    folded = calendar.starts_with(' ') || calendar.starts_with('\t');
    if (folded) calendar.remove_prefix(1);
  }
  return line;
}

void append_unescaped(std::string_view value, std::string& text) {
  for (text += take_until(value, '\\'); !value.empty(); text += take_until(value, '\\')) {
    text += ascii::lower(value.front()) == 'n' ? '\n' : value.front();
    value.remove_prefix(1);
  }
  text += '\n';
}

}  // namespace

Invitation read_invitation(std::string_view calendar) {
  Invitation invitation;
  const std::string_view whole = calendar;
  while (!calendar.empty()) {
    const std::string line = take_unfolded_line(calendar);
    std::string_view value = line;
    const auto name = take_while(value, [](char c) { return c != ':' && c != ';'; });
    bool quoted = false;
    const auto parameters = take_while(value, [&](char c) { return (quoted ^= c == '"') || c != ':'; });
    if (value.empty() || holds_ignoring_case(parameters, "encoding=base64")) continue;
    value.remove_prefix(1);
    if (is_one_of(name, shown_properties)) append_unescaped(value, invitation.text);
    if (ascii::equal_ignoring_case(name, "x-alt-desc")) append_unescaped(value, invitation.html);
  }
  if (invitation.text.empty() && invitation.html.empty()) invitation.text = whole;
  return invitation;
}

}  // namespace junkd
