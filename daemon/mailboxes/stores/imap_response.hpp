#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/mailboxes/stores/fetched_message.hpp"

// What an IMAP server says (RFC 3501, 7 and 9).
namespace junkd::imap {

// An atom, a string, or a list in parentheses. NIL is an atom like any other.
struct Value {
  std::string text;
  std::vector<Value> list;
  std::string start;  // of a literal, as a FetchedMessage has it
};

// In a list of names and values. Null if it is absent.
Value* value_named(std::span<Value> list, std::string_view name);

struct Response {
  std::string tag;            // "*" if it has none
  std::string kind;           // in lower case, without a message's number: "ok", "list", "fetch"
  std::string text;           // of ok, no, bad and bye
  std::vector<Value> values;  // of the others
};

class ResponseReader {
 public:
  static constexpr std::size_t longest_text = 256 * 1024;  // of one response, apart from its literals
  static constexpr std::size_t most_literals = 16;
  static constexpr std::size_t deepest_list = 16;

  // Takes bytes, split anywhere, up to the end of a response. Of a large literal it keeps what junkd reads
  // of a message. Throws Error past a limit or on bad syntax, and is then of no more use.
  std::optional<Response> take(std::string_view& bytes);

 private:
  bool take_line(std::string_view line);
  bool take_values(std::string_view line);
  void close_list();

  Response response_;
  std::vector<Value> open_lists_;  // the first stands for the response; none between responses
  std::string line_;
  std::size_t text_size_ = 0;
  std::size_t literals_ = 0;
  std::optional<FetchBuffer> literal_;
  std::uint64_t unread_ = 0;  // of that
};

}  // namespace junkd::imap
