#include "core/features/word_scanner.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

#include "core/features/letters.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

using Kind = Letter::Kind;

// For each ASCII character, what it is in a word, or 0.
constexpr auto word_characters = [] {
  std::array<char, 256> table{};
  for (char c = '!'; c <= '~'; ++c) {
    if (is_alphanumeric(c) || c == '$' || c == '%') table[c] = ascii::lower(c);
  }
  return table;
}();

constexpr char in_word(char c) { return word_characters[static_cast<unsigned char>(c)]; }
constexpr bool is_beyond_ascii(char c) { return static_cast<unsigned char>(c) >= 0x80; }

constexpr CharacterSet is_between_words([](char c) { return in_word(c) == 0 && !is_beyond_ascii(c); });

// These belong to a word only between two of its characters, as in "don't", "e-mail" and "19.95".
constexpr bool joins(char c) { return c == '\'' || c == '-' || c == '.' || c == '_'; }

// Copies the ASCII letters that start the eight bytes at `text` to `word` in lower case, and counts them.
// Most words end within those, so this spares the processor a wrong guess at where.
std::size_t copy_letters(const char* text, char* word) {
  if constexpr (std::endian::native != std::endian::little) return 0;
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  bytes |= ones * 0x20;
  std::memcpy(word, &bytes, sizeof bytes);
  const auto low = bytes & ones * 0x7F;
  const auto letters = (low + ones * (0x80 - 'a')) & ~(low + ones * (0x7F - 'z')) & ~bytes;
  return std::countr_zero(~letters & ones * 0x80) / 8;
}

// Whether `text` starts with `count` characters from U+00A1 to U+00FF.
bool starts_with_latin1(std::string_view text, std::size_t count) {
  if (text.size() < 2 * count) return false;
  for (std::size_t i = 0; i < 2 * count; i += 2) {
    if (text[i] != '\xC3' && (text[i] != '\xC2' || text[i + 1] == '\xA0')) return false;
  }
  return true;
}

// Russian spam plays the trick the other way round, with Latin letters in Cyrillic words.
std::string in_cyrillic(std::string_view word) {
  constexpr std::string_view latin = "abcehkmoptxy";
  constexpr std::u32string_view cyrillic = U"авсенкмортху";
  std::string plain;
  for (const char c : word) {
    if (const auto at = latin.find(c); at != std::string_view::npos) {
      append_character(cyrillic[at], plain);
    } else {
      plain += c;
    }
  }
  return plain;
}

}  // namespace

struct WordScanner::Spelling {
  bool latin = false;
  bool cyrillic = false;
  bool twins = false;
  bool foreign = false;  // has a letter that is neither Latin nor like one
  bool needs_context = false;
  bool interrupted = false;
};

std::string_view WordScanner::next() {
  while (true) {
    take_while(rest_, is_between_words);
    if (rest_.empty()) return {};

    const char* at = rest_.data();
    const char* const end = at + rest_.size();
    std::size_t size = rest_.size() >= 8 ? copy_letters(at, ascii_word_.data()) : 0;
    for (at += size; at != end; ++at) {
      char c = in_word(*at);
      if (c == 0) {
        if (!joins(*at) || at + 1 == end || (in_word(at[1]) == 0 && !is_beyond_ascii(at[1]))) break;
        c = *at;
      }
      if (size < max_word_size) ascii_word_[size++] = c;
    }
    if (at == end || !is_beyond_ascii(*at)) {
      rest_ = {at, end};
      among_latin_ = true;
      return {ascii_word_.data(), size};
    }
    if (const auto word = next_beyond_ascii(); !word.empty()) return word;
  }
}

// Double-byte text with a wrong label or none comes out as long runs of Latin-1, which no language has.
// Two of those stand for one of the sender's characters.
std::string_view WordScanner::take_undecoded_pair() {
  among_undecoded_ = starts_with_latin1(rest_, among_undecoded_ ? 2 : 6);
  if (!among_undecoded_) return {};
  const auto pair = rest_.substr(0, 4);
  rest_.remove_prefix(pair.size());
  return pair;
}

// Always uses up at least one character, but may find no word.
std::string_view WordScanner::next_beyond_ascii() {
  if (const auto pair = take_undecoded_pair(); !pair.empty()) return pair;
  word_.clear();
  twins_.clear();
  Spelling spelling;
  char joiner = '\0';
  bool after_invisible = false;
  while (!rest_.empty()) {
    auto after = rest_;
    char32_t character = std::max(take_character(after), 0);
    if (character == U'’') character = '\'';
    Letter letter{Kind::separator, false, 0, 0};
    if (character >= 0x80) {
      letter = letter_of(character);
    } else if (const char c = in_word(static_cast<char>(character)); c != 0) {
      letter = {is_letter(c) ? Kind::latin : Kind::other, false, 0, static_cast<char32_t>(c)};
    }

    if (letter.kind == Kind::invisible) {
      after_invisible = !word_.empty();
    } else if (character < 0x80 && joins(static_cast<char>(character)) && !word_.empty() && joiner == '\0') {
      joiner = static_cast<char>(character);
    } else if (letter.kind == Kind::separator || letter.kind == Kind::alone) {
      if (!word_.empty()) break;
      rest_ = after;
      if (letter.kind == Kind::alone) append_character(letter.folded, word_);
      return word_;
    } else if (word_.size() < max_word_size) {
      if (joiner != '\0') {
        word_ += joiner;
        twins_ += joiner;
      }
      append_character(letter.folded, word_);
      append_character(letter.twin != 0 ? letter.twin : letter.folded, twins_);
      spelling.latin |= letter.kind == Kind::latin;
      spelling.cyrillic |= letter.kind == Kind::cyrillic;
      spelling.twins |= letter.twin != 0;
      spelling.foreign |= letter.kind != Kind::latin && letter.twin == 0 && letter.folded >= 0x370;
      spelling.needs_context |= letter.needs_context;
      spelling.interrupted |= after_invisible;
    }
    if (letter.kind >= Kind::latin) joiner = '\0';
    rest_ = after;
  }
  return settle(spelling);
}

// A word made wholly of twins could be Russian or Greek, and is taken for Latin only after a Latin word.
std::string_view WordScanner::settle(const Spelling& spelling) {
  if (word_.empty()) return {};
  if (spelling.twins && !spelling.foreign && (spelling.latin || among_latin_)) {
    word_.swap(twins_);
    disguises_.look_alikes |= spelling.latin;
  } else if (spelling.cyrillic && spelling.latin) {
    if (auto plain = in_cyrillic(word_); std::ranges::none_of(plain, is_letter)) {
      word_ = std::move(plain);
      disguises_.look_alikes = true;
    }
  }
  among_latin_ = !spelling.foreign && (spelling.latin || among_latin_);
  disguises_.invisible_characters |= spelling.interrupted && (spelling.latin || spelling.cyrillic);
  if (spelling.needs_context) normalise(word_);
  if (word_.size() > max_word_size && is_ascii(word_)) word_.resize(max_word_size);
  return word_;
}

}  // namespace junkd
