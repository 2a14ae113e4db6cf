#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "daemon/mailboxes/files/filter_marks.hpp"
#include "daemon/mailboxes/training/mailbox_gaps.hpp"
#include "daemon/mailboxes/training/training_run.hpp"

namespace junkd {

// The Service, or a command's way to it. Each member may throw Error.
struct Pupil {
  TrainingRun::Teacher teach;
  std::function<Explanation(std::string_view)> explain;
  std::function<std::string(std::int64_t)> mailbox_notes;
  std::function<void(const std::vector<MailboxNotes>&)> keep;
};

struct MailboxOptions {
  TeachRequest pattern;       // for whom, from whom, and whether it is a dry run
  bool again = false;         // also read what earlier runs have read
  bool unwrap = false;        // the same, and take every SpamAssassin report for the site's own
  bool only_settled = false;  // even what a person has done waits until the mail has had time to be sorted
  Time now = time_now();
  std::stop_token stop;  // ends the run with an Error
  std::function<void(std::size_t, std::size_t)> show_progress = [](std::size_t, std::size_t) {};  // of all
};

struct MailboxReport {
  struct Folder {
    std::string user;
    std::string name;
    std::optional<FolderRole> role;
    PerLabel<std::size_t> learnt;
    ReasonCounts passed_over;
  };

  TrainingTotals totals;
  MailboxCoverage coverage;
  std::vector<FilterMark> marks;
  std::vector<Folder> folders;   // in which something was new
  PerLabel<ReasonCounts> taken;  // with what was already learnt
  std::vector<Error> problems;   // with single mailboxes and folders, which the next run tries again
};

// Teaches what is new or has moved in the stores, as one batch of inferred lessons. What a run has read is
// noted only at its end, so the next one makes up for a run that failed. Throws Error if the Pupil does, or
// if a store is of no use at all.
MailboxReport learn_from_mailboxes(std::span<const std::unique_ptr<MailStore>> stores,
                                   const Settings& settings, const Pupil& pupil,
                                   const MailboxOptions& options);

}  // namespace junkd
