#include "daemon/doors/spamd/reply.hpp"

#include <fmt/format.h>

#include "core/ascii.hpp"
#include "core/mail/utf8.hpp"
#include "daemon/doors/tagging/tags.hpp"

namespace junkd::spamd {
namespace {

constexpr std::string_view success = "SPAMD/1.1 0 EX_OK\r\n";

// Exim speaks version 1.2, and cannot parse a report that has a length.
bool takes_length(const Request& request) {
  if (request.verb == Verb::check) return false;
  const bool gets_mail_back = request.verb == Verb::process || request.verb == Verb::headers;
  return request.minor_version >= (gets_mail_back ? 2 : 3);
}

// Exim's ACLs copy the report into a header as it is, and a header must be ASCII (RFC 5322, 2.2).
bool takes_only_ascii(const Request& request) {
  return request.minor_version < 3 && (request.verb == Verb::report || request.verb == Verb::report_if_spam);
}

std::string in_ascii(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const UChar32 character = take_character(text);
    if (character < 0x80) {
      escaped += character < 0 ? '?' : static_cast<char>(character);
    } else {
      escaped += fmt::format("<U+{:04X}>", character);
    }
  }
  return escaped;
}

}  // namespace

std::string scan_reply(const Request& request, const Judgement& judgement, const Settings& settings,
                       std::string body) {
  if (request.verb == Verb::symbols && !takes_length(request)) body += "\r\n";
  if (takes_only_ascii(request)) body = in_ascii(body);
  std::string head(success);
  if (takes_length(request)) head += fmt::format("Content-length: {}\r\n", body.size());
  head += fmt::format("Spam: {} ; {} / 5.0\r\n\r\n", judgement.verdict == Verdict::spam ? "True" : "False",
                      Points(judgement, settings).text());
  body.insert(0, head);
  return body;
}

std::string tell_reply(std::optional<TeachReport::Outcome> outcome) {
  using enum TeachReport::Outcome;
  std::string_view change;
  if (outcome == learnt || outcome == relabelled || outcome == reinforced) change = "DidSet: local\r\n";
  if (outcome == forgotten) change = "DidRemove: local\r\n";
  return fmt::format("{}{}\r\n", success, change);
}

std::string error_reply(const Error& error) {
  constexpr std::size_t longest_text = 200;
  return fmt::format("SPAMD/1.0 {} {}\r\n", static_cast<int>(error.fault()),
                     ascii::printable(std::string_view(error.what()).substr(0, longest_text)));
}

}  // namespace junkd::spamd
