#include "daemon/doors/http/upload.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/mail/header_block.hpp"
#include "core/text_file.hpp"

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
  if (mbox_ && mbox_->starts().size() > 1) {
    throw Error(Fault::bad_data, "that is an mbox of several messages; send one, or use the junkd command");
  }
  return std::move(message_).take();
}

void Upload::begin() {
  begun_ = true;
  const std::string start = std::exchange(start_, {});
  if (MboxScanner::starts_mbox(start)) mbox_.emplace();
  const std::string_view trimmed = without_leading_blanks(start);
  pass_on(looks_like_mail(trimmed) ? trimmed : start);  // a message may truly have no headers
}

void Upload::pass_on(std::string_view bytes) {
  message_.append(bytes);
  if (mbox_ && mbox_->starts().size() == 1) mbox_->feed(bytes);
}

}  // namespace junkd::http
