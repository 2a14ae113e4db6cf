#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace junkd {

// Where a browser goes for a link (WHATWG URL, section 4.4).
struct Url {
  std::string scheme;  // in lower case; empty if the link names none
  std::string host;    // in punycode, or an address in its usual form; empty if it leads to none
  std::string rest;    // path, query and fragment
  bool has_user = false;
  bool has_port = false;
  bool has_escaped_host = false;
};

// Any valid UTF-8 is a link. Without a `base`, a relative one is taken to start with its host.
Url read_url(std::string_view link, const Url* base = nullptr);

// A `mark` without two hexadecimal digits stands for itself. The result need not be UTF-8.
std::string percent_decoded(std::string_view text, char mark = '%');

// The links inside the `rest` of another, such as a redirector's or a link-protection service's.
std::vector<std::string> links_inside(std::string_view rest);

// Whether a name has a dot, and a top-level domain that exists.
bool has_public_suffix(std::string_view host);

// The part of a host name that one owner has registered, by the Public Suffix List; empty if there is none.
std::string_view registered_domain(const std::string& host);

}  // namespace junkd
