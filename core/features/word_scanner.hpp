#pragma once

#include <array>
#include <string>
#include <string_view>

namespace junkd {

// Ways of disguising words that a scanner has seen through.
struct Disguises {
  bool invisible_characters = false;  // inside a Latin word; Persian and emoji need them
  bool look_alikes = false;
};

// Splits valid UTF-8 into words as a person would read them: case and compatibility forms folded, invisible
// characters left out, look-alike letters replaced. In scripts without spaces each character is a word.
class WordScanner {
 public:
  static constexpr std::size_t max_word_size = 40;  // in bytes; the rest of a word is passed over

  explicit WordScanner(std::string_view text) : rest_(text) {}

  // The next word, which lasts until the next call, or nothing at the end.
  std::string_view next();

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] Disguises disguises() const { return disguises_; }

 private:
  std::string_view next_beyond_ascii();
  std::string_view take_undecoded_pair();
  struct Spelling;
  std::string_view settle(const Spelling& spelling);

  std::string_view rest_;
  std::array<char, max_word_size> ascii_word_;
  std::string word_;
  std::string twins_;  // the word as it would look in ASCII
  bool among_latin_ = true;
  bool among_undecoded_ = false;
  Disguises disguises_;
};

}  // namespace junkd
