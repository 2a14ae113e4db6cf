#include "daemon/doors/opensmtpd/filter.hpp"

#include <utility>

namespace junkd::opensmtpd {
namespace {

constexpr std::string_view registration =
    "register|report|smtp-in|link-auth\n"
    "register|report|smtp-in|link-disconnect\n"
    "register|report|smtp-in|tx-begin\n"
    "register|report|smtp-in|tx-rcpt\n"
    "register|report|smtp-in|tx-reset\n"
    "register|filter|smtp-in|data-line\n"
    "register|filter|smtp-in|commit\n"
    "register|ready\n";

// That of OpenSMTPD before 7.4.
constexpr std::string_view old_protocol = "0.6";

// Even when memory is short, a message is not judged on less than this.
constexpr std::size_t least_judged = 1 << 20;

constexpr std::size_t output_size = 64 << 10;

std::string_view take_field(std::string_view& line) {
  const std::string_view field = line.substr(0, line.find('|'));
  line.remove_prefix(std::min(field.size() + 1, line.size()));
  return field;
}

}  // namespace

void Filter::receive(std::string_view input) {
  for (auto end = input.find('\n'); end != std::string_view::npos; end = input.find('\n')) {
    const std::string_view line = input.substr(0, end);
    handle(partial_line_.empty() ? line : partial_line_.append(line));
    partial_line_.clear();
    input.remove_prefix(end + 1);
  }
  partial_line_ += input;
  flush();
}

void Filter::handle(std::string_view line) {
  if (line == "config|ready") return send({registration});
  const std::string_view stream = take_field(line);
  const std::string_view version = take_field(line);
  take_field(line);  // the time
  take_field(line);  // the subsystem
  const std::string_view event = take_field(line);
  const std::string_view id = take_field(line);
  if (stream == "report") return handle_report(version, event, id, line);
  if (stream != "filter") return;

  // An answer is addressed by the session and the token, which stand together in the request.
  const std::string_view token = take_field(line);
  const std::string_view address(id.data(), token.data() + token.size());
  if (event == "data-line") return handle_data(session(id), address, line, version == old_protocol);
  if (event == "commit" && session(id).mail.is_rejected()) {
    send({"filter-result|", address, "|reject|", rejection_reply, "\n"});
  } else {
    send({"filter-result|", address, "|proceed\n"});
  }
}

void Filter::handle_report(std::string_view version, std::string_view event, std::string_view id,
                           std::string_view details) {
  if (event == "link-auth") {
    // Version 0.7 moved the result to the front, because a user's name may contain the separator.
    if (version == old_protocol ? details.ends_with("|pass") : details.starts_with("pass|")) {
      session(id).authenticated = true;
    }
  } else if (event == "tx-begin") {
    forget_mail(session(id));
    session(id).mail.queue_id = details;
  } else if (event == "tx-rcpt") {
    take_field(details);  // the queue id
    if (take_field(details) == "ok") session(id).mail.recipient.add(details);
  } else if (const auto known = sessions_.find(id); known != sessions_.end()) {
    if (event == "tx-reset" || event == "link-disconnect") forget_mail(known->second);
    if (event == "link-disconnect") sessions_.erase(known);
  }
}

void Filter::handle_data(Session& session, std::string_view address, std::string_view line, bool old_smtpd) {
  const MailInTransit::LineSink sink = [&](std::string_view text) { send_data(address, text, old_smtpd); };
  MailInTransit& mail = session.mail;
  const auto settings = scanner_.settings();
  const bool exempt = session.authenticated && !settings->scan_authenticated;
  const bool last = line == ".";

  bytes_held_ -= mail.bytes_held();
  if (!last) mail.add_line(line.substr(line.starts_with('.') ? 1 : 0), sink);
  const bool memory_is_short = bytes_held_ + mail.bytes_held() > settings->max_buffer_mb << 20;
  if (last || exempt || mail.bytes_held() >= (memory_is_short ? least_judged : largest_held_message)) {
    mail.release(scanner_, exempt, sink);
  }
  bytes_held_ += mail.bytes_held();

  if (!last) return;
  mail.finish(sink);
  send({"filter-dataline|", address, "|.\n"});
}

// An old smtpd drops the end of a long line that comes from a filter. Such a line is broken instead, as
// Postfix breaks lines, which loses no text and leaves the message's score and identity as they are.
void Filter::send_data(std::string_view address, std::string_view line, bool old_smtpd) {
  constexpr std::size_t longest_intact = 1997;
  constexpr std::size_t piece_size = 998;
  std::string_view lead = line.starts_with('.') ? "." : "";
  const bool too_long = old_smtpd && lead.size() + line.size() > longest_intact;
  for (std::size_t room = piece_size; too_long && line.size() > room; room = piece_size - 1) {
    send({"filter-dataline|", address, "|", std::exchange(lead, " "), line.substr(0, room), "\n"});
    line.remove_prefix(room);
  }
  send({"filter-dataline|", address, "|", lead, line, "\n"});
}

Filter::Session& Filter::session(std::string_view id) {
  const auto known = sessions_.find(id);
  return known != sessions_.end() ? known->second : sessions_[std::string(id)];
}

void Filter::forget_mail(Session& session) { bytes_held_ -= std::exchange(session.mail, {}).bytes_held(); }

void Filter::send(std::initializer_list<std::string_view> pieces) {
  for (const std::string_view piece : pieces) unsent_ += piece;
  if (unsent_.size() >= output_size) flush();
}

void Filter::flush() {
  if (!unsent_.empty()) output_(unsent_);
  unsent_.clear();
}

}  // namespace junkd::opensmtpd
