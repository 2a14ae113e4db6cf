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

// The size of a tag such as "[SPAM]", "***SPAM***", "{Spam?}", "[Possible spam 7.1]" or "SPAM:", or 0.
std::size_t filter_tag_size(std::string_view subject) {
  constexpr std::size_t max_tag_size = 40;
  constexpr std::string_view openers = "[{(<*+#=-!";
  constexpr std::string_view closers = "]})>*+#=-!";
  constexpr auto verdicts = std::to_array<std::string_view>(
      {"spam", "junk", "bulk", "unsure", "virus", "phishing", "suspicious", "ham"});
  if (subject.starts_with("SPAM:") || subject.starts_with("Spam:")) return 5;
  const auto kind = subject.empty() ? std::string_view::npos : openers.find(subject.front());
  if (kind == std::string_view::npos) return 0;

  auto rest = subject.substr(0, max_tag_size);
  const auto size = rest.size();
  take_while(rest, [&](char c) { return c == openers[kind]; });
  auto inside = take_while(rest, [&](char c) { return c != closers[kind]; });
  if (take_while(rest, [&](char c) { return c == closers[kind]; }).empty()) return 0;
  while (!inside.empty()) {
    if (is_one_of(take_next(inside, is_letter), verdicts)) return size - rest.size();
  }
  return 0;
}

}  // namespace

bool SenderHeaders::includes(std::string_view name, std::string_view value) {
  if (!ascii::equal_ignoring_case(name, "received")) return !is_site_header(name);
  past_own_hops_ = past_own_hops_ || !has_receiving_form(value);
  return past_own_hops_;
}

bool is_made_by_server(std::string_view message_id) {
  auto rest = ascii::trim(message_id, " \t\r\n<");
  if (rest.starts_with("E1")) {  // Exim: E, then the queue id
    return take_until(rest, '-').size() == 7 && take_until(rest, '@').find('-') != std::string_view::npos;
  }
  // Sendmail and Postfix: the time, a dot and the queue id. Postfix's long queue ids stand alone.
  const auto first = take_while(rest, is_alphanumeric);
  if (rest.starts_with('@'))
    return first.size() >= 12 && first.size() <= 17 && first.find('z', 10) != first.npos;
  if ((first.size() != 12 && first.size() != 14) || !std::ranges::all_of(first, is_digit)) return false;
  if (!rest.starts_with('.')) return false;
  rest.remove_prefix(1);
  return take_while(rest, is_alphanumeric).size() >= 8 && rest.starts_with('@');
}

std::string_view without_filter_tags(std::string_view subject, std::string_view own_tag) {
  own_tag = ascii::trim(own_tag);
  while (true) {
    subject = ascii::trim(subject);
    const auto size =
        !own_tag.empty() && subject.starts_with(own_tag) ? own_tag.size() : filter_tag_size(subject);
    if (size == 0) return subject;
    subject.remove_prefix(size);
  }
}

}  // namespace junkd
