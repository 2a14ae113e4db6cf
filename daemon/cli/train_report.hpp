#pragma once

#include <string>
#include <vector>

#include "daemon/mailboxes/mail_source.hpp"
#include "daemon/mailboxes/training_run.hpp"

// What a run of `train` did, for people and for scripts.
namespace junkd::cli {

struct TrainReport : TrainingTotals {
  std::vector<SkippedFile> skipped;
  Status model;  // afterwards
};

std::string train_report_text(const TrainReport& report, bool for_user);
std::string train_report_json(const TrainReport& report);

}  // namespace junkd::cli
