#include "daemon/doors/opensmtpd/mail_in_transit.hpp"

#include <utility>

#include "core/mail/message_buffer.hpp"

namespace junkd::opensmtpd {
namespace {

void split_lines(std::string_view lines, const MailInTransit::LineSink& sink) {
  for (auto end = lines.find('\n'); end != std::string_view::npos; end = lines.find('\n')) {
    sink(lines.substr(0, end));
    lines.remove_prefix(end + 1);
  }
}

}  // namespace

void MailInTransit::add_line(std::string_view line, const LineSink& sink) {
  held_.append(line).push_back('\n');
  if (rewriter_) pass_on(std::exchange(held_, {}), sink);
}

void MailInTransit::release(const Scanner& scanner, bool exempt, const LineSink& sink) {
  if (rewriter_) return;
  std::optional<Judgement> judgement;
  if (!exempt) {
    MessageBuffer readable;
    readable.append(held_);
    judgement = scanner.scan(readable.view(), {"opensmtpd", queue_id, recipient.address()});
  }
  const auto settings = scanner.settings();
  Tags tags = judgement ? tags_for(*judgement, *settings) : Tags{};
  rejected_ = tags.action == Action::reject;
  rewriter_.emplace(std::move(tags), own_headers(*settings));
  pass_on(std::exchange(held_, {}), sink);
}

void MailInTransit::finish(const LineSink& sink) {
  std::string out;
  rewriter_->finish(out);
  split_lines(out, sink);
}

void MailInTransit::pass_on(std::string_view lines, const LineSink& sink) {
  std::string out;
  rewriter_->write(lines, out);
  split_lines(out, sink);
}

}  // namespace junkd::opensmtpd
