#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "daemon/mailboxes/training/mailbox_survey.hpp"

namespace junkd {

// What all the runs so far have taken from some mailboxes.
struct MailboxCoverage {
  std::size_t mailboxes = 0;
  PerLabel<std::size_t> taken;
  std::size_t newsletters = 0;
  bool has_junk = false;

  void add(const SurveyedMailbox& mailbox);

  // What is lacking, each with its cure.
  [[nodiscard]] std::vector<std::string> gaps() const;
};

}  // namespace junkd
