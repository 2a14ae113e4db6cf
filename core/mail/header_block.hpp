#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace junkd {

// One header as it stands in the message. All three are views into it.
struct Header {
  std::string_view name;   // without the colon or white space before it
  std::string_view value;  // all after the colon, folds included, without the final line end
  std::string_view whole;  // from the name to past the final line end
};

// The name of the header that `line` starts, or nothing if it starts none.
std::string_view header_name(std::string_view line);

// Walks the headers of a message with LF or CRLF line ends, without allocating. A leading byte-order mark
// and mbox "From " line are passed over. As in Postfix, a line that is no header starts the body.
class HeaderCursor {
 public:
  explicit HeaderCursor(std::string_view message);

  std::optional<Header> next();

  // What has not been walked. After the last header this starts with the empty line, if there is one.
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

// A header value on one line and without NUL, as GMime wants it.
std::string unfolded(std::string_view value);

// A header value for people: unfolded, trimmed, RFC 2047 words decoded, always valid UTF-8.
std::string decode_header(std::string_view value);

// UTF-8 text as a header value, in RFC 2047 words where it is not ASCII.
std::string encode_header(std::string_view text);

// Whether `bytes` start as mail does, with a header, and have one that is usual in mail at or near the top.
bool looks_like_mail(std::string_view bytes);

}  // namespace junkd
