#pragma once

#include <string>
#include <string_view>

namespace junkd {

// Cuts a stream of bytes into lines without their line ends, in the same way however it is split and whether
// or not it has been delivered: Postfix breaks a line after 998 bytes and starts the next with a space.
// A long line is passed on in those same pieces, all but the first marked as `continued`.
class LineReader {
 public:
  // Calls `sink(std::string_view piece, bool continued)` for each piece that `bytes` complete.
  template <typename Sink>
  void append(std::string_view bytes, Sink sink) {
    while (!bytes.empty()) {
      const auto end = bytes.find('\n');
      auto text = bytes.substr(0, end);
      if (end != std::string_view::npos && pending_.empty()) {
        end_line(text, sink);
      } else {
        for (; !text.empty(); text.remove_prefix(std::min(text.size(), max_pending))) {
          pending_ += text.substr(0, max_pending);
          pending_.erase(0, pending_.size() - cut(pending_, max_pending, sink).size());
        }
        if (end == std::string_view::npos) return;
        end_line(pending_, sink);
        pending_.clear();
      }
      bytes.remove_prefix(end + 1);
    }
  }

  // Passes on a last line that has no line end.
  template <typename Sink>
  void finish(Sink sink) {
    if (!pending_.empty()) append("\n", sink);
  }

 private:
  static constexpr std::size_t line_limit = 998;
  static constexpr std::size_t max_pending = 2 * line_limit;

  // Passes on whole pieces until at most `leave` bytes remain, and returns those.
  template <typename Sink>
  std::string_view cut(std::string_view text, std::size_t leave, Sink& sink) {
    if (after_full_piece_ && text.starts_with(' ')) {
      text.remove_prefix(1);
      continued_ = true;
    }
    after_full_piece_ = false;
    while (text.size() > leave) text = pass_piece(text, sink);
    return text;
  }

  template <typename Sink>
  void end_line(std::string_view text, Sink& sink) {
    text = cut(text, max_pending, sink);
    while (text.ends_with('\r')) text.remove_suffix(1);
    while (text.size() > room()) text = pass_piece(text, sink);
    after_full_piece_ = text.size() == room();
    sink(text, continued_);
    continued_ = false;
  }

  template <typename Sink>
  std::string_view pass_piece(std::string_view text, Sink& sink) {
    const auto size = room();
    sink(text.substr(0, size), continued_);
    continued_ = true;
    return text.substr(size);
  }

  [[nodiscard]] std::size_t room() const { return continued_ ? line_limit - 1 : line_limit; }

  std::string pending_;
  bool continued_ = false;
  bool after_full_piece_ = false;
};

}  // namespace junkd
