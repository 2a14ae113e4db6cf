#include "core/html/tokeniser.hpp"

#include "core/html/references.hpp"
#include "core/mail/text_search.hpp"

namespace junkd::html {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr CharacterSet in_tag_name([](char c) { return !is_space(c) && c != '/' && c != '>'; });
constexpr CharacterSet in_attribute_name([](char c) { return in_tag_name(c) && c != '='; });

bool starts_with_tag(std::string_view text, std::string_view opening, std::string_view name) {
  const auto size = opening.size() + name.size();
  return text.size() > size && text.starts_with(opening) && !in_tag_name(text[size]) &&
         ascii::starts_with_ignoring_case(text.substr(opening.size()), name);
}

// In a script, "<!-- <script>" takes the next "</script>" for its own.
std::size_t end_of_content(std::string_view text, std::string_view tag, bool is_script) {
  int escapes = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (escapes == 0) at = std::min(text.find('<', at), text.size());
    const auto here = text.substr(at);
    if (starts_with_tag(here, "</", tag)) {
      if (escapes < 2) return at;
      escapes = 1;
    } else if (is_script && (escapes == 0 ? here.starts_with("<!--") : starts_with_tag(here, "<", tag))) {
      escapes = std::min(escapes + 1, 2);
    } else if (here.starts_with("-->")) {
      escapes = 0;
    }
  }
  return npos;
}

}  // namespace

Tokeniser::Tokeniser(std::string_view html, std::string& storage) : rest_(html), storage_(storage) {
  storage_.clear();
  storage_.reserve(html.size() + html.size() / 5);  // so that it never moves
}

Token Tokeniser::next(std::vector<Attribute>& attributes) {
  while (rest_.starts_with("</>")) rest_.remove_prefix(3);
  if (rest_.empty()) return {};
  if (rest_.size() >= 2 && rest_[0] == '<') {
    if (is_letter(rest_[1])) return take_tag(Token::Kind::start_tag, attributes);
    const bool closes = rest_[1] == '/' && rest_.size() > 2;
    if (closes && is_letter(rest_[2])) return take_tag(Token::Kind::end_tag, attributes);
    if (closes || rest_[1] == '!' || rest_[1] == '?') return take_comment();
  }
  return {Token::Kind::text, resolved(take(rest_.find('<', 1)), false)};
}

std::string_view Tokeniser::take_content(Content content, std::string_view tag) {
  if (content == Content::cdata) {
    constexpr std::string_view opening = "<![CDATA[";
    return rest_.starts_with(opening) ? take(rest_.find("]]>"), 3).substr(opening.size()) : "";
  }
  const auto text =
      take(content == Content::rest ? npos : end_of_content(rest_, tag, content == Content::script));
  return content == Content::text ? resolved(text, false) : text;
}

Token Tokeniser::take_tag(Token::Kind kind, std::vector<Attribute>& attributes) {
  rest_.remove_prefix(kind == Token::Kind::start_tag ? 1 : 2);
  Token tag{kind, lowered(take_while(rest_, in_tag_name))};
  while (true) {
    tag.closes_itself = take_while(rest_, [](char c) { return is_space(c) || c == '/'; }).ends_with('/');
    if (rest_.empty()) return {};
    if (rest_.starts_with('>')) break;
    auto after_first = rest_.substr(1);  // which may be '='
    const auto name = lowered(take(1 + take_while(after_first, in_attribute_name).size()));
    take_while(rest_, is_space);
    const auto value = rest_.starts_with('=') ? take_value() : "";
    if (kind == Token::Kind::start_tag) attributes.push_back({name, resolved(value, true)});
  }
  rest_.remove_prefix(1);
  return tag;
}

std::string_view Tokeniser::take_value() {
  rest_.remove_prefix(1);
  take_while(rest_, is_space);
  if (rest_.starts_with('"') || rest_.starts_with('\'')) return take_until(rest_, take(1).front());
  return take_while(rest_, [](char c) { return !is_space(c) && c != '>'; });
}

Token Tokeniser::take_comment() {
  const bool is_proper = rest_.starts_with("<!--");
  auto end = rest_.find('>');
  for (; is_proper && end != npos; end = rest_.find('>', end + 1)) {
    if (rest_.substr(0, end).ends_with("--") || rest_.substr(4, end - 4).ends_with("--!")) break;
  }
  take(end, 1);
  return {Token::Kind::comment};
}

std::string_view Tokeniser::take(std::size_t size, std::size_t skip) {
  const auto taken = rest_.substr(0, size);
  rest_.remove_prefix(std::min(taken.size() + skip, rest_.size()));
  return taken;
}

std::string_view Tokeniser::lowered(std::string_view name) {
  if (std::ranges::none_of(name, [](char c) { return c >= 'A' && c <= 'Z'; })) return name;
  for (const char c : name) storage_ += ascii::lower(c);
  return std::string_view(storage_).substr(storage_.size() - name.size());
}

std::string_view Tokeniser::resolved(std::string_view text, bool in_attribute) {
  if (text.find('&') == npos) return text;
  const auto begin = storage_.size();
  append_resolved(text, in_attribute, storage_);
  return std::string_view(storage_).substr(begin);
}

}  // namespace junkd::html
