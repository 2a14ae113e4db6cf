#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace junkd {

// libxml2 spends several nanoseconds on each character, and most HTML mail is long runs of text, CSS or
// white space that mean nothing to a parser. This replaces each such run with one private-use character,
// and puts the runs back into what the parser reports.
class HtmlShorthand {
 public:
  // `html` is valid UTF-8 without NUL bytes.
  explicit HtmlShorthand(std::string html);
  HtmlShorthand(const HtmlShorthand&) = delete;
  HtmlShorthand& operator=(const HtmlShorthand&) = delete;

  [[nodiscard]] std::string_view shortened() const { return runs_.empty() ? original_ : shortened_; }

  // Takes the first stretch off `text`, which is not empty, and returns what that stands for.
  std::string_view take_expanded(std::string_view& text) const;

  // All of `text` in full, in `storage` if need be.
  std::string_view expand(std::string_view text, std::string& storage) const;

 private:
  void shorten();

  std::string original_;
  std::string shortened_;
  std::vector<std::string_view> runs_;
};

}  // namespace junkd
