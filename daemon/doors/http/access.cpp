#include "daemon/doors/http/access.hpp"

#include <fmt/format.h>
#include <glib.h>

#include <algorithm>

#include "core/ascii.hpp"
#include "core/error.hpp"
#include "daemon/doors/http/text.hpp"

namespace junkd::http {
namespace {

// The host of "host:port" or "[address]:port", in lower case and without a final dot.
std::string host_of(std::string_view authority) {
  if (authority.starts_with('[')) return ascii::lower(authority.substr(1, authority.find(']') - 1));
  return ascii::lower(ascii::trim(authority.substr(0, authority.find(':')), "."));
}

bool is_listed(const std::string& host, const Settings& settings) {
  return std::ranges::any_of(settings.http_hosts,
                             [&](const auto& listed) { return host_of(listed) == host; });
}

// Rebinding needs a name whose DNS the attacker controls, so any IP address is safe.
bool is_ours(const std::string& host, const Settings& settings) {
  return host == "localhost" || g_hostname_is_ip_address(host.c_str()) || is_listed(host, settings) ||
         (settings.http && ascii::lower(settings.http->place) == host);
}

// A proxy may rewrite Host, so a listed name is our origin whatever Host says.
bool is_our_origin(const Request& request, const Settings& settings) {
  const auto scheme_end = request.origin.find("://");
  if (scheme_end == std::string::npos) return false;
  const std::string_view authority = std::string_view(request.origin).substr(scheme_end + 3);
  return ascii::equal_ignoring_case(authority, request.host) || is_listed(host_of(authority), settings);
}

}  // namespace

void require_same_site(const Request& request, const Settings& settings) {
  if (const std::string host = host_of(request.host); !is_ours(host, settings)) {
    throw Error(
        Fault::not_permitted,
        fmt::format("junkd does not answer to the name '{}'; if it should, add it to http_hosts", host));
  }
  if (!request.origin.empty() && !is_our_origin(request, settings)) {
    throw Error(Fault::not_permitted,
                fmt::format("a request from the page at '{}' is refused; if that is this console behind a "
                            "proxy, add its name to http_hosts",
                            request.origin));
  }
}

bool carries_token(const Request& request, std::string_view token) {
  constexpr std::string_view scheme = "Bearer ";
  if (!ascii::starts_with_ignoring_case(request.authorization, scheme)) return false;
  // The time that it takes to compare digests says nothing about the token.
  return sha256_hex(ascii::trim(std::string_view(request.authorization).substr(scheme.size()))) ==
         sha256_hex(token);
}

}  // namespace junkd::http
