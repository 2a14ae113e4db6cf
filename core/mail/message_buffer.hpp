#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace junkd {

class PartSplitter;

// Collects a message that arrives in pieces, split anywhere, and keeps only the part that junkd reads,
// so that its memory is bounded (by about 1.5 MB) whatever the size of the message.
class MessageBuffer {
 public:
  MessageBuffer();
  MessageBuffer(MessageBuffer&&) noexcept;
  MessageBuffer& operator=(MessageBuffer&&) noexcept;
  ~MessageBuffer();

  void append(std::string_view bytes);

  // The kept part, itself a message: it has the features and the identity of the whole. A large message
  // loses its delivery headers, and its line ends become LF. The view lasts until the next call.
  [[nodiscard]] std::string_view view() const;
  [[nodiscard]] std::string take() &&;

  // Whether further bytes would change nothing.
  [[nodiscard]] bool full() const;

  // About how much memory it holds. Takes constant time.
  [[nodiscard]] std::size_t bytes_held() const;

 private:
  mutable std::string kept_;
  std::unique_ptr<PartSplitter> splitter_;  // only for a large message
};

}  // namespace junkd
