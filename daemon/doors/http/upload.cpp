#include "daemon/doors/http/upload.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/error.hpp"
#include "core/mail/header_block.hpp"
#include "core/text_file.hpp"
#include "daemon/mailboxes/files/foreign_formats.hpp"
#include "daemon/mailboxes/files/unpacked_file.hpp"

namespace junkd::http {
namespace {

constexpr std::size_t first_look_bytes = std::size_t{64} << 10;

}  // namespace

void Upload::append(std::string_view bytes) {
  if (begun_) return pass_on(bytes);
  start_ += bytes;
  if (start_.size() >= first_look_bytes) begin();
}

std::string Upload::take() && {
  if (!begun_) begin();
  if (foreign_format_) throw Error(Fault::bad_data, "that is " + std::string(*foreign_format_));
  if (mbox_ && mbox_->messages().size() > 1) {
    throw Error(Fault::bad_data, "that is an mbox of several messages; send one, or use the junkd command");
  }
  return is_lesson_ ? std::move(lesson_).take() : std::move(message_).take();
}

void Upload::begin() {
  begun_ = true;
  std::string start = std::exchange(start_, {});
  foreign_format_ = foreign_format(start);
  bare_cr_ = ends_lines_with_cr(start);
  if (bare_cr_) std::ranges::replace(start, '\r', '\n');
  if (const auto form = MboxScanner::form_of(start); form != MboxScanner::Form::message) mbox_.emplace(form);
  const std::string_view trimmed = without_leading_blanks(start);
  pass_on(looks_like_mail(trimmed) ? trimmed : start);  // a message may truly have no headers
}

void Upload::pass_on(std::string_view bytes) {
  std::string converted;
  if (bare_cr_) {
    std::ranges::replace_copy(bytes, std::back_inserter(converted), '\r', '\n');
    bytes = converted;
  }
  is_lesson_ ? lesson_.append(bytes) : message_.append(bytes);
  if (mbox_ && mbox_->bytes_held() < first_look_bytes) mbox_->feed(bytes);
}

}  // namespace junkd::http
