#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "daemon/doors/tagging/tags.hpp"

namespace junkd {

// Writes tags into the bytes of a message: it adds our headers at the top, in the message's own line ends,
// drops incoming copies of them and tags the subject. Every other byte stays as it was.
class Rewriter {
 public:
  Rewriter(Tags tags, const std::vector<std::string_view>& own_headers);

  // Takes the next whole lines of the message, or its unfinished last line, and appends their new form.
  void write(std::string_view lines, std::string& out);

  // After the last line.
  void finish(std::string& out);

 private:
  std::string_view write_top(std::string_view lines, std::string& out);
  void write_header_line(std::string_view line, std::string& out);
  void end_headers(std::string& out);

  Tags tags_;
  std::vector<std::string> own_headers_;
  std::string_view line_end_;  // empty until the first line is seen
  bool in_headers_ = true;
  bool dropping_ = false;
  bool line_is_open_ = false;
};

// The same for a message that is there in one piece.
void rewrite(std::string_view message, Tags tags, const std::vector<std::string_view>& own_headers,
             std::string& out);

}  // namespace junkd
