#include "daemon/settings/address.hpp"

#include <fmt/core.h>

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v4.hpp>
#include <boost/asio/ip/network_v6.hpp>
#include <charconv>

#include "core/ascii.hpp"
#include "core/error.hpp"

namespace junkd {

namespace ip = boost::asio::ip;

Address Address::parse(std::string_view text) {
  const auto refuse = [&](std::string_view why) {
    return Error(Fault::config, fmt::format("'{}' {}: write inet:HOST:PORT, inet:PORT@HOST or unix:PATH",
                                            ascii::printable(text), why));
  };
  const std::size_t colon = text.find(':');
  const std::string scheme = ascii::lower(text.substr(0, colon));
  const std::string_view rest = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  if ((scheme == "unix" || scheme == "local") && !rest.empty()) return {Kind::local, std::string(rest), 0};
  if (scheme != "inet" && scheme != "inet6") throw refuse("is not an address");

  const bool port_first = rest.find('@') != std::string_view::npos;
  const std::size_t split = port_first ? rest.find('@') : rest.rfind(':');
  if (split == std::string_view::npos) throw refuse("needs both a host and a port");
  const std::string_view host =
      ascii::trim(port_first ? rest.substr(split + 1) : rest.substr(0, split), "[]");
  const std::string_view port = port_first ? rest.substr(0, split) : rest.substr(split + 1);
  if (host.empty()) throw refuse("has no host");

  Address address{Kind::inet, std::string(host), 0};
  const auto [end, failure] = std::from_chars(port.begin(), port.end(), address.port);
  if (failure != std::errc{} || end != port.end() || address.port == 0)
    throw refuse("needs a port from 1 to 65535");
  return address;
}

std::string Address::text() const {
  if (kind == Kind::local) return "unix:" + place;
  if (place.find(':') != std::string::npos) return fmt::format("inet:[{}]:{}", place, port);
  return fmt::format("inet:{}:{}", place, port);
}

bool is_network(std::string_view text) { return network_contains(text, text.substr(0, text.find('/'))); }

bool network_contains(std::string_view network, std::string_view host) try {
  const ip::address address = ip::make_address(host);
  if (network.find('/') == std::string_view::npos) return ip::make_address(network) == address;
  if (address.is_v4()) {
    const ip::network_v4 range = ip::make_network_v4(network);
    return ip::network_v4(address.to_v4(), range.prefix_length()).network() == range.network();
  }
  const ip::network_v6 range = ip::make_network_v6(network);
  return ip::network_v6(address.to_v6(), range.prefix_length()).network() == range.network();
} catch (const std::exception&) {
  return false;
}

}  // namespace junkd
