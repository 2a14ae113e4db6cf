#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/mail/decoding.hpp"
#include "core/mail/excerpt.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/line_reader.hpp"
#include "core/mail/sender_headers.hpp"

namespace junkd {

enum class PartKind : std::uint8_t {
  text,
  html,
  multipart,  // its body is the preamble
  epilogue,   // what follows a closing boundary
  message,
  attachment,
  overflow,  // all that follows a limit on parts, depth or size
};

struct Part {
  PartKind kind = PartKind::text;
  ContentInfo content;
  std::size_t parent = 0;  // an index; the first part is the message itself and its own parent
  std::size_t children = 0;
  bool closed = false;  // a multipart's closing boundary was found
  std::size_t headers_begin = 0;
  std::size_t body_begin = 0;
  std::size_t body_end = 0;
  std::optional<Excerpt> excerpt;  // of an attached document whose body is cut
};

// What junkd reads of a message.
struct SplitMessage {
  std::string text;
  std::vector<Part> parts;  // in the order of the text; never empty

  [[nodiscard]] std::string_view headers(const Part& part) const {
    return std::string_view(text).substr(part.headers_begin, part.body_begin - part.headers_begin);
  }
  [[nodiscard]] std::string_view body(const Part& part) const {
    return std::string_view(text).substr(part.body_begin, part.body_end - part.body_begin);
  }

  // A message, with LF line ends, that splits to the same again.
  [[nodiscard]] std::string as_message() &&;
};

// Finds the MIME parts of a message as it streams by, in linear time and bounded memory; GMime's own parser
// would need all of it at once. It keeps the sender's headers and both ends of each body (limits.hpp), and
// puts a digest where it leaves something out. As in mail clients, an outer boundary closes the parts inside
// it.
//
// A message's identity is a hash of the kept body, so what split() leaves out by default is a stored format.
// To read more of a part, keep it in an Excerpt or ask for it as `AttachedMessages::whole` does.
class PartSplitter {
 public:
  enum class AttachedMessages : std::uint8_t { as_text, whole };

  explicit PartSplitter(AttachedMessages attached = AttachedMessages::as_text) : attached_(attached) {}

  // The usual case of a message that is all there.
  static SplitMessage split(std::string_view message, AttachedMessages attached = AttachedMessages::as_text);

  void append(std::string_view bytes);
  [[nodiscard]] bool full() const { return seen_ >= limits::message_size; }
  [[nodiscard]] std::size_t bytes_held() const {
    return message_.text.size() + message_.parts.size() * sizeof(Part) + excerpts_size_ +
           (message_.parts.back().excerpt ? message_.parts.back().excerpt->body().size() : 0);
  }
  [[nodiscard]] SplitMessage finish() &&;

 private:
  void read_line(std::string_view line, bool continued);
  bool read_boundary(std::string_view line);
  bool read_header_line(std::string_view line, bool continued);
  void read_body_line(std::string_view line, bool continued);
  void begin_excerpt();
  void write(std::string_view line, bool continued);
  void end_header();
  void begin_body();
  void begin_headless(PartKind kind, std::size_t parent);
  void allow(limits::Allowance allowance);
  void drop_middle();
  void end_part();

  AttachedMessages attached_;
  LineReader lines_;
  SplitMessage message_{{}, {Part{}}};
  std::vector<std::size_t> open_multiparts_;  // outermost first
  std::size_t seen_ = 0;

  bool in_headers_ = true;
  bool at_start_ = true;
  SenderHeaders sender_headers_;
  std::size_t header_begin_ = 0;  // of the header being read
  unsigned essentials_seen_ = 0;  // a bit for each

  limits::Allowance allowance_;
  std::size_t head_end_ = 0;  // 0 until the body has outgrown its head
  std::size_t empty_lines_ = 0;
  std::uint64_t dropped_digest_ = 0;  // 0 until something is dropped

  std::size_t excerpts_size_ = 0;  // those of earlier parts
  bool after_digest_ = false;      // the rest of this body is an excerpt that as_message() wrote
};

}  // namespace junkd
