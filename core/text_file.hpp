#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace junkd {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Without a byte-order mark and the empty lines that an editor or a paste may have put first.
inline std::string_view without_leading_blanks(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text.substr(std::min(text.find_first_not_of("\r\n"), text.size()));
}

// The lines of a file that a person has saved, without a byte-order mark or line ends of any kind.
inline std::vector<std::string_view> lines_of(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

}  // namespace junkd
