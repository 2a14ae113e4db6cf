#include "daemon/settings/network.hpp"

#include <arpa/inet.h>

#include <charconv>
#include <string>

namespace junkd {

std::optional<Network> Network::parse(std::string_view text) {
  const auto slash = text.find('/');
  const std::string address(text.substr(0, slash));
  Network network;
  network.ipv6_ = address.find(':') != std::string::npos;
  if (::inet_pton(network.ipv6_ ? AF_INET6 : AF_INET, address.c_str(), network.bytes_.data()) != 1) return {};

  const unsigned bits = network.ipv6_ ? 128 : 32;
  network.prefix_length_ = bits;
  if (slash == std::string_view::npos) return network;
  const char* const end = text.data() + text.size();
  const auto read = std::from_chars(text.data() + slash + 1, end, network.prefix_length_);
  if (read.ec != std::errc{} || read.ptr != end || network.prefix_length_ > bits) return {};
  return network;
}

bool Network::contains(std::string_view address) const {
  const auto other = parse(address);
  if (!other || other->ipv6_ != ipv6_) return false;
  for (unsigned bit = 0; bit < prefix_length_; ++bit) {
    if (((bytes_[bit / 8] ^ other->bytes_[bit / 8]) & (0x80U >> bit % 8)) != 0) return false;
  }
  return true;
}

}  // namespace junkd
