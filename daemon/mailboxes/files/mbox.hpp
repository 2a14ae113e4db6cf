#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace junkd {

// Finds the messages in a file that may hold several, from bytes split anywhere.
//
// Not every writer of an mbox escapes "From " in bodies, so such a line counts only if it looks like an
// envelope line, a header follows it, and no true Content-Length reaches over it.
class MboxScanner {
 public:
  enum class Form : std::uint8_t {
    message,  // or an mbox that lacks its first line, for which an envelope line must be beyond doubt
    mbox,
    fetched,  // what `doveadm fetch text` prints
  };

  struct Span {
    std::size_t offset = 0;
    std::size_t size = 0;

    bool operator==(const Span&) const = default;
  };

  // Of a file that starts with these bytes.
  static Form form_of(std::string_view start);

  explicit MboxScanner(Form form);

  void feed(std::string_view bytes);

  // If the file ends here. There is at least one.
  [[nodiscard]] std::vector<Span> messages() const;

  [[nodiscard]] std::size_t bytes_held() const { return starts_.size() * sizeof(Start); }

 private:
  struct Start {
    std::size_t previous_end = 0;
    std::size_t offset = 0;
    std::optional<std::size_t> declared_end;  // by Content-Length
  };

  void pass_over_body(std::string_view& bytes);
  void end_mbox_line();
  void end_fetched_line();

  Form form_;
  std::vector<Start> starts_;
  std::optional<Start> candidate_;  // if the line before was a separator
  std::string line_;                // its beginning
  std::size_t line_offset_ = 0;
  std::size_t offset_ = 0;

  bool begun_ = false;
  bool after_empty_line_ = false;
  bool in_headers_ = true;
  std::optional<std::size_t> content_length_;

  std::optional<std::size_t> fields_offset_;  // of the lines just read, if doveadm wrote them
  bool candidate_is_doubtful_ = false;
};

// Takes one ">" off the lines that an mbox writer escaped.
std::string unescape_from_lines(std::string message);

}  // namespace junkd
