#pragma once

#include <string>
#include <string_view>

#include "core/mail/limits.hpp"

namespace junkd {

// Both ends of an attached document, still in its transfer encoding. Identities rest on the little that the
// splitter keeps of any attachment, so what is needed to read one is collected here, beside that.
class Excerpt {
 public:
  // `head` is the lines that the splitter keeps itself.
  Excerpt(std::string_view head, bool is_base64, limits::Allowance allowance);

  void add(std::string_view piece, bool continued);
  void finish();
  [[nodiscard]] std::string_view body() const { return body_; }

  // Lines for add_carried() to restore all after the head from. None can be mistaken for a boundary.
  void append_carried(std::string& text) const;
  // A line of another form is taken as add() would take it.
  void add_carried(std::string_view piece, bool continued);

 private:
  void drop_middle();

  std::string body_;
  std::size_t head_size_ = 0;
  bool is_base64_;
  limits::Allowance allowance_;
};

}  // namespace junkd
