#include "daemon/doors/milter/transaction.hpp"

#include <utility>

#include "core/ascii.hpp"

namespace junkd::milter {
namespace {

constexpr std::size_t telling_size = 200;  // as much of a header as serves to find it again

}  // namespace

Transaction::Transaction(const Capabilities& capabilities, Client client,
                         std::shared_ptr<const Settings> settings)
    : capabilities_(capabilities),
      client_(client),
      settings_(std::move(settings)),
      own_headers_(own_headers(*settings_)),
      forged_(own_headers_.size()) {}

void Transaction::add_recipient(std::string_view address) { recipient_.add(ascii::trim(address, "<> ")); }

void Transaction::add_header(std::string_view name, std::string_view value) {
  if (!std::exchange(has_content_, true) && client_ == Client::stalwart) {
    first_name_ = name.substr(0, telling_size);
    first_value_ = value.substr(0, telling_size);
  }
  for (std::size_t own = 0; own < own_headers_.size(); ++own) {
    if (ascii::equal_ignoring_case(ascii::trim(name), own_headers_[own])) {
      ++forged_[own];
      return;
    }
  }
  if (exempt_ || in_body_) return;

  // Some clients leave the line end on.
  value = value.substr(0, value.find_last_not_of("\r\n") + 1);
  const bool lost_space = !capabilities_.include(option::leading_space) && value.find_first_of("\t\r\n") != 0;
  const std::string_view space = lost_space ? " " : "";
  if (!subject_ && !settings_->subject_tag.empty() && ascii::equal_ignoring_case(name, "Subject")) {
    subject_ = std::string(space).append(value);
  }

  // Folds arrive as bare LF, while the body has CRLF.
  line_.assign(name).append(":").append(space);
  for (auto end = value.find('\n'); end != std::string_view::npos; end = value.find('\n')) {
    line_.append(value.substr(0, end)).append(end != 0 && value[end - 1] == '\r' ? "\n" : "\r\n");
    value.remove_prefix(end + 1);
  }
  message_.append(line_.append(value).append("\r\n"));
}

void Transaction::add_body(std::string_view bytes) {
  has_content_ = true;
  if (exempt_) return;
  if (!std::exchange(in_body_, true)) {
    if (is_whole_message(bytes)) {
      message_ = {};  // the headers in the body are the exact ones
    } else {
      message_.append("\r\n");
    }
  }
  message_.append(bytes);
}

// A Stalwart that one day sends only the body must not have its mail judged without headers.
bool Transaction::is_whole_message(std::string_view first_chunk) const {
  if (client_ != Client::stalwart || first_chunk.empty()) return false;
  const std::string_view top = first_chunk.substr(0, first_chunk.find("\r\n\r\n"));
  return top.find(first_name_) != std::string_view::npos && top.find(first_value_) != std::string_view::npos;
}

void Transaction::finish(const Scanner& scanner, const std::string& queue_id, std::string& reply) {
  Tags tags;
  if (!exempt_) {
    tags = tags_for(scanner.scan(message_.view(), {"milter", queue_id, recipient_.address()}), *settings_);
  }
  if (tags.action == Action::reject) return put(reply, Reply::smtp_reply, {}, {rejection_reply});
  // Stalwart shows a header that is not UTF-8 as empty, and the tag would take the subject's place.
  if (client_ == Client::stalwart && subject_ && ascii::trim(*subject_).empty()) tags.subject_tag.clear();
  remove_forged_headers(reply);
  write_tags(tags, reply);
  if (tags.action == Action::quarantine && capabilities_.allow(may::quarantine)) {
    put(reply, Reply::quarantine, {}, {"junkd: spam"});
  }
  put(reply, Reply::proceed);
}

// From the last to the first, because Postfix renumbers after each deletion and Sendmail does not.
void Transaction::remove_forged_headers(std::string& reply) const {
  if (!capabilities_.allow(may::change_headers)) return;
  for (std::size_t own = 0; own < own_headers_.size(); ++own) {
    for (std::uint32_t index = forged_[own]; index > 0; --index) {
      put(reply, Reply::change_header, number(index), {own_headers_[own], ""});
    }
  }
}

void Transaction::write_tags(const Tags& tags, std::string& reply) const {
  // Without this option the mail server supplies the space after the colon.
  const std::size_t supplied = capabilities_.include(option::leading_space) ? 0 : 1;
  if (!tags.subject_tag.empty() && capabilities_.allow(subject_ ? may::change_headers : may::add_headers)) {
    if (const auto tagged = tagged_subject(subject_.value_or(""), tags.subject_tag)) {
      put(reply, subject_ ? Reply::change_header : Reply::add_header, subject_ ? number(1) : "",
          {"Subject", tagged->substr(supplied)});
    }
  }
  if (!capabilities_.allow(may::add_headers)) return;
  for (const auto& [name, value] : tags.headers) {
    put(reply, Reply::add_header, {}, {name, (" " + value).substr(supplied)});
  }
}

}  // namespace junkd::milter
