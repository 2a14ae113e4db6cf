#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/mail/message_buffer.hpp"

// SpamAssassin's `report_safe` replaces a spam by a report with the original attached. The lesson is about
// the original, but any sender can imitate a report, and must not choose what is learnt by doing so.
//
// What a sender cannot do is keep the site's server from putting a Received header on top. SpamAssassin
// drops all those of the original and writes its own, so a report is the site's if nothing above that one
// shows mail coming in from outside. This holds only for mail that was delivered: a milter is not shown its
// own server's header, so nothing that is scanned, or was kept from a scan, may be unwrapped.
namespace junkd {

enum class Wrappers : std::uint8_t {
  proven,
  all,  // the admin vouches for them: spamass-milter, or a gateway elsewhere, leaves no evidence
};

// Collects a stored message that is to be taught, as a MessageBuffer does, and takes the site's wrapper off.
// Give it the message as it was stored: what a MessageBuffer has kept may lack the Received headers.
class LessonBuffer {
 public:
  LessonBuffer() = default;
  explicit LessonBuffer(Wrappers wrappers) : wrappers_(wrappers) {}

  void append(std::string_view bytes);
  [[nodiscard]] std::string take() &&;

  [[nodiscard]] bool full() const { return message_.full(); }
  [[nodiscard]] std::size_t bytes_held() const { return held_.size() + message_.bytes_held(); }

 private:
  enum class Kind : std::uint8_t { unknown, plain, wrapped };

  [[nodiscard]] bool holds_wrapper() const;

  Wrappers wrappers_ = Wrappers::proven;
  Kind kind_ = Kind::unknown;
  std::string held_;  // until the kind is known; of a wrapped message, up to 64 MiB
  MessageBuffer message_;
};

// The same for a message that is all there.
std::string as_lesson(std::string_view message);

// Whether it has the form of a report, whoever made it.
bool looks_wrapped(std::string_view message);

}  // namespace junkd
