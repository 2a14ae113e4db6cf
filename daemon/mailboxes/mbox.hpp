#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace junkd {

// Finds where the messages of an mbox start, from bytes split anywhere. Not every writer escapes "From " in
// bodies, so such a line counts only if it looks like an envelope line and a header follows it.
class MboxScanner {
 public:
  // Whether a file that starts with these bytes is an mbox.
  static bool starts_mbox(std::string_view start);

  void feed(std::string_view bytes);

  // The offset of each message's "From " line, the first of which is taken to be 0.
  [[nodiscard]] const std::vector<std::size_t>& starts() const { return starts_; }

 private:
  void end_line();

  std::vector<std::size_t> starts_{0};
  std::string line_;  // its beginning
  std::size_t line_offset_ = 0;
  std::size_t offset_ = 0;
  std::optional<std::size_t> envelope_line_;  // if the line before was one
  bool in_first_message_ = false;
};

// Takes one ">" off the lines that an mbox writer escaped.
std::string unescape_from_lines(std::string message);

}  // namespace junkd
