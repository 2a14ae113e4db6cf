#include "core/mail/excerpt.hpp"

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t carried_size = 900;  // short of where mail servers break lines
constexpr char line_mark = '|';
constexpr char continuation_mark = '~';

}  // namespace

Excerpt::Excerpt(std::string_view head, bool is_base64, limits::Allowance allowance)
    : is_base64_(is_base64), allowance_(allowance) {
  while (!head.empty()) add(take_until(head, '\n'), body_.empty());
  head_size_ = body_.size();
}

// Base64 is kept as one line, in which any four characters can be left out.
void Excerpt::add(std::string_view piece, bool continued) {
  if (!continued && !is_base64_) body_ += '\n';
  body_ += piece;
  if (body_.size() > allowance_.head + 2 * allowance_.tail) drop_middle();
}

void Excerpt::finish() {
  if (body_.size() > allowance_.head + allowance_.tail) drop_middle();
}

void Excerpt::drop_middle() {
  body_.erase(allowance_.head, (body_.size() - allowance_.head - allowance_.tail + 3) / 4 * 4);
}

void Excerpt::append_carried(std::string& text) const {
  for (auto rest = std::string_view(body_).substr(head_size_); !rest.empty();) {
    const bool starts_line = rest.starts_with('\n');
    if (starts_line) rest.remove_prefix(1);
    const auto piece = rest.substr(0, std::min(rest.substr(0, carried_size).find('\n'), carried_size));
    rest.remove_prefix(piece.size());
    text.append({starts_line ? line_mark : continuation_mark}).append(piece).append({line_mark, '\n'});
  }
}

void Excerpt::add_carried(std::string_view piece, bool continued) {
  const bool is_carried = piece.size() >= 2 && piece.back() == line_mark &&
                          (piece.front() == line_mark || piece.front() == continuation_mark);
  if (is_carried) {
    add(piece.substr(1, piece.size() - 2), piece.front() == continuation_mark);
  } else {
    add(piece, continued);
  }
}

}  // namespace junkd
