#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace junkd::html {

struct Attribute {
  std::string_view name;  // in lower case
  std::string_view value;
};

struct Token {
  enum class Kind : std::uint8_t { end, text, start_tag, end_tag, comment };  // a doctype is a comment
  Kind kind = Kind::end;
  std::string_view text;  // of a tag, its name in lower case; of a comment, nothing
  bool closes_itself = false;
};

// Cuts text into tokens as a browser does (HTML, 13.2.5), in linear time. Any valid UTF-8 without NUL is a
// document. The views that it gives are of `html` and of `storage`, which must not be changed or moved.
class Tokeniser {
 public:
  // How the inside of an element such as <title> or <style> is read.
  enum class Content : std::uint8_t { text, raw, script, rest, cdata };

  Tokeniser(std::string_view html, std::string& storage);

  // A start tag's attributes are appended, repeated ones too. Of those, the first counts.
  Token next(std::vector<Attribute>& attributes);

  // All up to the end tag of the element that has just started; for `cdata`, a section if one is next.
  std::string_view take_content(Content content, std::string_view tag = {});

 private:
  Token take_tag(Token::Kind kind, std::vector<Attribute>& attributes);
  Token take_comment();
  std::string_view take_value();
  std::string_view take(std::size_t size, std::size_t skip = 0);
  std::string_view lowered(std::string_view name);
  std::string_view resolved(std::string_view text, bool in_attribute);

  std::string_view rest_;
  std::string& storage_;
};

}  // namespace junkd::html
