#pragma once

#include <string_view>

// What servers and filters write into a message's own headers, and its identity leaves out. These lists are
// closed: a reading that is to pass over further marks does so in code of its own.
namespace junkd {

// Sendmail adds and removes these when it rewrites a list of addresses.
constexpr bool is_address_punctuation(char c) {
  return c == '"' || c == '<' || c == '>' || c == '\\' || c == ',';
}

// Whether a Message-ID has the form that Postfix, Sendmail or Exim gives to mail that has none.
bool is_made_by_server(std::string_view message_id);

// A decoded subject without the marks that filters put before it, such as "[SPAM]", and without `own_tag`.
std::string_view without_filter_tags(std::string_view subject, std::string_view own_tag);

}  // namespace junkd
