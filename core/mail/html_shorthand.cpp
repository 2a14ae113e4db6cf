#include "core/mail/html_shorthand.hpp"

#include <charconv>
#include <cstring>

#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

constexpr std::size_t shortest_run = 16;
constexpr std::size_t most_runs = 0xFFFD;
constexpr UChar32 first_sign = 0x100000;  // the last plane, which is for private use
constexpr char sign_lead_byte = '\xF4';

// Takes what follows the '&' of a character reference. Returns false if that could name one of our signs.
bool take_reference(std::string_view& text) {
  auto name = take_while(text, [](char c) { return is_alphanumeric(c) || c == '#'; });
  if (text.starts_with(';')) text.remove_prefix(1);
  if (!name.starts_with('#')) return true;
  const bool is_hex = ascii::starts_with_ignoring_case(name, "#x");
  name.remove_prefix(is_hex ? 2 : 1);
  UChar32 character = 0;
  std::from_chars(name.data(), name.data() + name.size(), character, is_hex ? 16 : 10);
  return character < first_sign;
}

}  // namespace

HtmlShorthand::HtmlShorthand(std::string html) : original_(std::move(html)) {
  if (original_.find(sign_lead_byte) == std::string_view::npos) shorten();
}

// A run that follows '<' or '=', or ends at '=' or '>', may hold a tag's or an attribute's name, or end a
// comment. Any other run between two of the characters that HTML's syntax is made of is only content.
void HtmlShorthand::shorten() {
  shortened_.reserve(original_.size());
  std::string_view rest = original_;
  const char* copied_to = rest.data();
  for (char before = '>'; !rest.empty();) {
    const auto run = rest.substr(0, std::strcspn(rest.data(), "<>&\"'="));
    const char after = rest.data()[run.size()];  // at the end, the NUL
    rest.remove_prefix(std::min(run.size() + 1, rest.size()));
    if (run.size() >= shortest_run && before != '<' && before != '=' && after != '=' && after != '>' &&
        runs_.size() < most_runs) {
      shortened_.append(copied_to, run.data() - copied_to);
      append_character(static_cast<char32_t>(first_sign + runs_.size()), shortened_);
      copied_to = run.data() + run.size();
      runs_.push_back(run);
    }
    if (after == '&' && !take_reference(rest)) return runs_.clear();
    before = after;
  }
  shortened_.append(copied_to, rest.data() - copied_to);
}

std::string_view HtmlShorthand::take_expanded(std::string_view& text) const {
  const auto plain = text.substr(0, runs_.empty() ? text.size() : text.find(sign_lead_byte));
  text.remove_prefix(plain.size());
  if (!plain.empty()) return plain;
  const auto index = static_cast<std::size_t>(take_character(text) - first_sign);
  return index < runs_.size() ? runs_[index] : " ";
}

std::string_view HtmlShorthand::expand(std::string_view text, std::string& storage) const {
  if (text.empty()) return text;
  const auto first = take_expanded(text);
  if (text.empty()) return first;
  storage = first;
  while (!text.empty()) storage += take_expanded(text);
  return storage;
}

}  // namespace junkd
