#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace junkd {

// Where a door listens.
struct Address {
  enum class Kind : std::uint8_t { inet, local };

  Kind kind = Kind::inet;
  std::string place;  // a host name, an IP address without brackets, or a socket's path
  std::uint16_t port = 0;

  // Reads inet:HOST:PORT, inet:PORT@HOST (also inet6:) or unix:PATH (also local:). Throws Error.
  static Address parse(std::string_view text);

  // In Postfix's spelling.
  [[nodiscard]] std::string text() const;

  bool operator==(const Address&) const = default;
};

// Whether `text` is an IP address, or ADDRESS/PREFIX_LENGTH.
bool is_network(std::string_view text);

// Whether the IP address `host` lies in such a network. False also if either cannot be read.
bool network_contains(std::string_view network, std::string_view host);

}  // namespace junkd
