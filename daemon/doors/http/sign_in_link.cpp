#include <fmt/format.h>

#include "core/error.hpp"
#include "daemon/doors/http/door.hpp"
#include "daemon/doors/http/text.hpp"
#include "daemon/doors/http/token.hpp"

namespace junkd {

std::string sign_in_link(const Settings& settings) {
  if (!settings.http) {
    throw Error(Fault::config,
                "the console is off; set http = \"inet:127.0.0.1:8896\" in the settings and restart junkd");
  }
  const auto token = http::read_token(settings.state);
  if (!token) {
    throw Error(Fault::unavailable, fmt::format("there is no {} yet; the daemon makes it when it starts",
                                                http::token_path(settings.state).string()));
  }

  const auto& [kind, place, port] = *settings.http;
  std::string authority = "localhost";
  if (kind == Address::Kind::inet) {
    const std::string host = place == "0.0.0.0" ? "127.0.0.1" : place == "::" ? "::1" : place;
    authority = host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                                    : fmt::format("[{}]:{}", host, port);
  }
  return fmt::format("http://{}/#token={}", authority, http::escape_for_url(*token));
}

}  // namespace junkd
