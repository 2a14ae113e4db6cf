#include "daemon/mailboxes/mailbox_gaps.hpp"

#include <fmt/core.h>

#include <array>

#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t enough_newsletters = 10;

bool takes_no_replies(std::string_view from) {
  constexpr std::array words = {"noreply", "no-reply", "no_reply", "notreply", "not-reply", "newsletter"};
  return std::ranges::any_of(
      words, [&](std::string_view word) { return find_ignoring_case(from, word) != std::string_view::npos; });
}

}  // namespace

bool is_newsletter_or_shop_mail(std::string_view message) {
  bool is_from_a_machine = false;
  for (HeaderCursor cursor(message); const auto header = cursor.next();) {
    const auto is = [&](std::string_view name) { return ascii::equal_ignoring_case(header->name, name); };
    if (is("list-post") || is("mailing-list")) return false;  // people write those
    if (is("list-unsubscribe") || is("feedback-id") || (is("from") && takes_no_replies(header->value)))
      is_from_a_machine = true;
  }
  return is_from_a_machine;
}

void MailboxCoverage::add(const SurveyedMailbox& mailbox) {
  ++mailboxes;
  for (const Label label : both_labels) taken[label] += mailbox.memory.taken[label];
  newsletters += mailbox.memory.newsletters;
  has_junk = has_junk || mailbox.has_junk;
}

std::vector<std::string> MailboxCoverage::gaps() const {
  std::vector<std::string> gaps;
  if (mailboxes == 0) return gaps;
  if (taken.ham == 0) {
    gaps.emplace_back(
        "no message here shows that it is good, as by having been read. If you know a folder to hold good "
        "mail, name it: junkd train --ham FOLDER");
  } else if (newsletters < enough_newsletters) {
    gaps.push_back(
        fmt::format("the good mail here has {} newsletters or shop mails, so such mail may be tagged as "
                    "spam. Teach {} or "
                    "more from different senders: junkd train --ham FOLDER",
                    newsletters == 0 ? "no" : "hardly any", enough_newsletters));
  }
  if (taken.spam == 0) {
    gaps.push_back(
        fmt::format("{}. If spam lies in another folder, name it: junkd train --spam FOLDER",
                    has_junk ? "Junk holds no spam to learn from" : "no folder here is known as Junk"));
  }
  return gaps;
}

}  // namespace junkd
