#include "core/mail/sender_headers.hpp"

#include <array>
#include <string>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr auto site_names = std::to_array<std::string_view>({
    // Added or removed in delivery.
    "return-path",
    "delivered-to",
    "envelope-to",
    "delivery-date",
    "apparently-to",
    "original-recipient",
    "bcc",
    "resent-bcc",
    "content-length",
    "lines",
    "full-name",
    "received-spf",
    "authentication-results",
    // Mailbox state.
    "status",
    "replied",
    "forwarded",
    // Filters' verdicts.
    "deliver-to",
});

// These follow "X-".
constexpr auto site_prefixes = std::to_array<std::string_view>({
    // Added in delivery.
    "original-to",
    "envelope-",
    "delivered-to",
    "apparently-to",
    "rcpt",
    "mailbox-line",
    "from-line",
    "from_",
    "mime-autoconverted",
    "sieve",
    "fetchmail",
    "getmail",
    "resolved-to",
    "sa-exim",
    "haraka-uuid",
    "haraka-relay",
    "original-authentication",
    // Mailbox state.
    "status",
    "keywords",
    "uid",
    "imap",
    "mozilla-",
    "evolution",
    "gm-thrid",
    "gmail-",
    "account-key",
    "label",
    "kmail-",
    "folder",
    "tuid",
    "offlineimap",
    "pop3",
    "gnus-",
    // Filters whose names do not give them away.
    "bogosity",
    "crm114",
    "amavis",
    "barracuda",
    "proofpoint",
    "ironport",
    "ms-exchange-organization",
    "pyzor",
    "razor",
    "dcc",
    "greylist",
    "policyd",
    "assp",
    "pmx",
    "sophos",
    "mimecast",
    "cmae",
    "vade",
    "tm-as",
    "rbl",
    "dnsbl",
    "quarantine",
    "text-classification",
    "hashcash-check",
    "brightmail",
    "forefront",
    "ham-report",
    "apple-movetofolder",
    "apple-action",
    "icl-",
    "asg-",
    "klms-",
    "cnfs-",
});

constexpr auto filter_words = std::to_array<std::string_view>(
    {"spam", "junk", "virus", "scan", "filter", "score", "verdict", "bayes", "phish", "milter"});

bool is_site_header(std::string_view name) {
  std::array<char, 64> buffer;
  name = name.substr(0, buffer.size());
  std::ranges::transform(name, buffer.begin(), [](char c) { return ascii::lower(c); });
  name = {buffer.data(), name.size()};

  if (!name.starts_with("x-")) {
    return std::ranges::find(site_names, name) != site_names.end() || name.starts_with("arc-") ||
           name.find("spam") != std::string_view::npos;
  }
  name.remove_prefix(2);
  return std::ranges::any_of(site_prefixes,
                             [&](auto prefix) {
                               return !name.empty() && name[0] == prefix[0] && name.starts_with(prefix);
                             }) ||
         std::ranges::any_of(filter_words,
                             [&](auto word) { return name.find(word) != std::string_view::npos; });
}

// Postfix, Sendmail and OpenSMTPD write "by HOST (SOFTWARE)", Exim "(Exim VERSION)", and Dovecot "with LMTP".
bool has_receiving_form(std::string_view received) {
  std::string_view last;
  std::string_view before_last;
  while (!received.empty()) {
    const auto word = take_next(received, [](char c) { return !is_blank(c); });
    if ((before_last == "by" && word.starts_with('(')) || word == "(Exim" ||
        (last == "with" && word.starts_with("LMTP"))) {
      return true;
    }
    before_last = last;
    last = word;
  }
  return false;
}

}  // namespace

bool SenderHeaders::includes(std::string_view name, std::string_view value) {
  if (!ascii::equal_ignoring_case(name, "received")) return !is_site_header(name);
  past_own_hops_ = past_own_hops_ || !has_receiving_form(value);
  return past_own_hops_;
}

}  // namespace junkd
