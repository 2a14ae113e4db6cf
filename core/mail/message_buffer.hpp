#pragma once

#include <string>
#include <string_view>

namespace junkd {

// Collects a message that arrives in pieces, split anywhere, and keeps only the part that junkd reads,
// so that its memory is bounded whatever the size of the message.
class MessageBuffer {
 public:
  void append(std::string_view bytes);

  // The kept part, itself a message: it has the features and the identity of the whole.
  [[nodiscard]] std::string_view view() const { return kept_; }
  [[nodiscard]] std::string take() && { return std::move(kept_); }

  // Whether further bytes would change nothing.
  [[nodiscard]] bool full() const;

 private:
  std::string kept_;
};

}  // namespace junkd
