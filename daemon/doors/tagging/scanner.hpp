#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "daemon/service/reports.hpp"
#include "daemon/settings/settings.hpp"

namespace junkd {

// A message up to this size is scanned on the network thread; a larger one would keep the others waiting.
constexpr std::size_t largest_inline_scan = 64 << 10;

// The most that a door holds of a message which it has to give back.
constexpr std::size_t largest_held_message = 64 << 20;

// All that a protocol needs of the Service to judge mail.
struct Scanner {
  std::function<std::shared_ptr<const Settings>()> settings;
  std::function<Judgement(std::string_view message, const Envelope&)> scan;
};

// The envelope's recipient, while it has exactly one.
class SoleRecipient {
 public:
  void add(std::string_view address) {
    several_ = several_ || address.size() > longest_address || (!address_.empty() && address != address_);
    address_ = several_ ? std::string_view() : address;
  }
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  static constexpr std::size_t longest_address = 1000;

  std::string address_;
  bool several_ = false;
};

}  // namespace junkd
