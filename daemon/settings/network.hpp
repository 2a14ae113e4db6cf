#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace junkd {

// A range of IPv4 or IPv6 addresses.
class Network {
 public:
  // Reads an address, or ADDRESS/PREFIX_LENGTH.
  static std::optional<Network> parse(std::string_view text);

  [[nodiscard]] bool contains(std::string_view address) const;

 private:
  bool ipv6_ = false;
  std::array<std::uint8_t, 16> bytes_{};
  unsigned prefix_length_ = 0;
};

}  // namespace junkd
