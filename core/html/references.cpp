#include "core/html/references.hpp"

#include <charconv>

#include "core/mail/charsets.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd::html {
namespace {

// Without pointers, so that the table costs nothing when the program is loaded.
struct Entity {
  char name[33];  // with its semicolon; a few old ones are listed without it too
  char text[7];
};
constexpr Entity entities[] = {
#include <entities.inc>
};
constexpr std::size_t longest_old_name = 6;

const Entity* entity_named(std::string_view name) {
  const auto name_of = [](const Entity& entity) { return std::string_view(entity.name); };
  const auto* found = std::ranges::lower_bound(entities, name, {}, name_of);
  return found != std::end(entities) && name == found->name ? found : nullptr;
}

// These two take what follows the '&', and return its size, or 0 if it is no reference.
std::size_t append_named(std::string_view text, bool in_attribute, std::string& resolved) {
  auto start = text.substr(0, sizeof Entity::name);
  const auto letters = take_while(start, is_alphanumeric).size();
  auto size = letters + 1;
  const Entity* entity = start.starts_with(';') ? entity_named(text.substr(0, size)) : nullptr;
  if (entity == nullptr) {
    size = std::min(letters, longest_old_name);
    while (size > 0 && (entity = entity_named(text.substr(0, size))) == nullptr) --size;
    // So "?a=1&copy=2" stays a query.
    if (entity == nullptr || (in_attribute && (size < letters || start.starts_with('=')))) return 0;
  }
  resolved += entity->text;
  return size;
}

std::size_t append_numbered(std::string_view text, std::string& resolved) {
  const bool is_hex = ascii::starts_with_ignoring_case(text, "#x");
  std::uint32_t number = 0;  // also if it is out of range
  const char* const end = text.data() + text.size();
  const auto [after, error] = std::from_chars(text.data() + (is_hex ? 2 : 1), end, number, is_hex ? 16 : 10);
  if (error == std::errc::invalid_argument) return 0;
  if (std::string storage; number >= 0x80 && number < 0xA0) {
    resolved += to_utf8(std::string(1, static_cast<char>(number)), "cp1252", storage);
  } else {
    append_character(number == 0 || number > 0x10FFFF || U_IS_SURROGATE(number) ? 0xFFFD : number, resolved);
  }
  return static_cast<std::size_t>(after - text.data()) + (after != end && *after == ';' ? 1 : 0);
}

}  // namespace

void append_resolved(std::string_view text, bool in_attribute, std::string& resolved) {
  for (auto at = text.find('&'); at != std::string_view::npos; at = text.find('&')) {
    resolved += text.substr(0, at);
    text.remove_prefix(at + 1);
    const auto size =
        text.starts_with('#') ? append_numbered(text, resolved) : append_named(text, in_attribute, resolved);
    if (size == 0) resolved += '&';
    text.remove_prefix(size);
  }
  resolved += text;
}

}  // namespace junkd::html
