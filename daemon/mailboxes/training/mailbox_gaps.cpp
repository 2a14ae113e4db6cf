#include "daemon/mailboxes/training/mailbox_gaps.hpp"

#include <fmt/core.h>

namespace junkd {
namespace {

constexpr std::size_t enough_newsletters = 10;

}  // namespace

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
