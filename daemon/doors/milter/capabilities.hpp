#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "daemon/doors/milter/wire.hpp"

namespace junkd::milter {

// What the mail server and junkd have agreed on for one connection.
class Capabilities {
 public:
  // Answers the mail server's offer. Throws Error for a version below 2.
  Capabilities(std::string_view offer, std::string& reply);

  [[nodiscard]] bool allow(std::uint32_t action) const { return (actions_ & action) != 0; }
  [[nodiscard]] bool include(std::uint32_t option) const { return (options_ & option) != 0; }

  // Whether the mail server waits for a reply to this step of the SMTP dialogue. One that it does not wait
  // for would be taken as the answer to a later step.
  [[nodiscard]] bool expect_reply_to(Command command) const;

 private:
  std::uint32_t actions_ = 0;
  std::uint32_t options_ = 0;
};

}  // namespace junkd::milter
