#include "daemon/mailboxes/stores/imap_address.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/url.hpp"
#include "core/text_file.hpp"

namespace junkd::imap {
namespace {

bool is_server(std::string_view text) {
  const bool is_ipv6 = text.starts_with('[');
  const std::string_view host = take_while(text, [&](char c) {
    return is_alphanumeric(c) || std::string_view(is_ipv6 ? "[:." : ".-_").find(c) != std::string_view::npos;
  });
  if (is_ipv6 && !text.starts_with(']')) return false;
  if (is_ipv6) text.remove_prefix(1);
  const bool is_port = text.size() > 1 && text[0] == ':' && std::ranges::all_of(text.substr(1), is_digit);
  return !host.empty() && (text.empty() || is_port);
}

}  // namespace

Address Address::parse(std::string_view url) {
  constexpr std::string_view scheme = "imaps://";
  if (!ascii::starts_with_ignoring_case(url, scheme))
    throw Error(Fault::usage, "a store elsewhere is read only through TLS: write imaps://USER@HOST");
  url.remove_prefix(scheme.size());
  if (url.ends_with('/')) url.remove_suffix(1);

  const std::size_t at = url.rfind('@');
  const std::string_view user = at == std::string_view::npos ? "" : url.substr(0, at);
  if (user.find(':') != std::string_view::npos) {
    throw Error(Fault::usage,
                "other accounts can read a command line, so leave the password out of the address, and name "
                "a file that holds it with --password-file");
  }
  Address address{percent_decoded(user), ascii::lower(url.substr(at + 1))};
  if (user.empty() || ascii::printable(address.user) != address.user || !is_server(address.server))
    throw Error(Fault::usage, "write the address as imaps://USER@HOST or imaps://USER@HOST:PORT");
  return address;
}

std::string password_in(std::string_view text, const std::string& file_name) {
  auto lines = lines_of(text);
  std::erase_if(lines, [](std::string_view line) { return ascii::trim(line).empty(); });
  if (lines.size() != 1)
    throw Error(Fault::bad_data, file_name + " must hold the password alone, on one line");
  return std::string(lines.front());
}

}  // namespace junkd::imap
