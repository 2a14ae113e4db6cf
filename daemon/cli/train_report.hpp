#pragma once

#include <boost/json/object.hpp>
#include <string>
#include <vector>

#include "daemon/mailboxes/files/filter_marks.hpp"
#include "daemon/mailboxes/files/mail_source.hpp"
#include "daemon/mailboxes/training/training_run.hpp"

// What a run of `train` did, for people and for scripts.
namespace junkd::cli {

struct TrainReport : TrainingTotals {
  std::vector<SkippedFile> skipped;
  Status model;  // afterwards
  std::vector<FilterMark> marks;
};

std::string train_report_text(const TrainReport& report, bool for_user);
boost::json::object train_report_object(const TrainReport& report);
std::string train_report_json(const TrainReport& report);

}  // namespace junkd::cli
