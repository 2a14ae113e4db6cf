#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/mail/message_buffer.hpp"
#include "core/mail/report_wrapper.hpp"
#include "daemon/mailboxes/files/mbox.hpp"

namespace junkd::http {

// A message as a user has saved or pasted it, arriving in pieces split anywhere. Its memory is bounded.
class Upload {
 public:
  // A lesson loses the wrapper that the site's SpamAssassin put round it.
  explicit Upload(bool is_lesson) : is_lesson_(is_lesson) {}

  void append(std::string_view bytes);

  // The part that junkd reads. Throws Error (bad_data) for several messages, or a format that it cannot read.
  [[nodiscard]] std::string take() &&;

  [[nodiscard]] std::size_t bytes_held() const {
    return start_.size() + message_.bytes_held() + lesson_.bytes_held();
  }

 private:
  void begin();
  void pass_on(std::string_view bytes);

  bool is_lesson_;
  std::string start_;  // held back until it shows what kind of file this is
  bool begun_ = false;
  bool bare_cr_ = false;
  std::optional<std::string_view> foreign_format_;
  MessageBuffer message_;
  LessonBuffer lesson_;
  std::optional<MboxScanner> mbox_;
};

}  // namespace junkd::http
