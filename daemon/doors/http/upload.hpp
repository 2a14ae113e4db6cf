#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/mail/message_buffer.hpp"
#include "daemon/mailboxes/mbox.hpp"

namespace junkd::http {

// A message as a user has saved or pasted it, arriving in pieces split anywhere. Its memory is bounded.
class Upload {
 public:
  void append(std::string_view bytes);

  // The part that junkd reads. Throws Error (bad_data) for an mbox of several messages.
  [[nodiscard]] std::string take() &&;

  [[nodiscard]] std::size_t bytes_held() const { return start_.size() + message_.view().size(); }

 private:
  void begin();
  void pass_on(std::string_view bytes);

  std::string start_;  // held back until it shows what kind of file this is
  bool begun_ = false;
  MessageBuffer message_;
  std::optional<MboxScanner> mbox_;
};

}  // namespace junkd::http
