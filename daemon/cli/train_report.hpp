#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/per_label.hpp"
#include "daemon/mailboxes/mail_source.hpp"
#include "daemon/service/reports.hpp"

// What a run of `train` did, for people and for scripts.
namespace junkd::cli {

struct TrainReport {
  struct NamedSuspect {
    std::string path;
    Label label = Label::ham;
    double posterior = 0;
  };

  std::optional<std::int64_t> batch;  // none if there was nothing to teach
  PerLabel<std::size_t> learnt;
  std::size_t relabelled = 0;  // of those learnt
  std::size_t known = 0;
  std::size_t expired = 0;
  std::vector<SkippedFile> skipped;
  std::vector<NamedSuspect> suspects;  // most contradicted first
  Status model;                        // afterwards
};

std::string train_report_text(const TrainReport& report, bool for_user);
std::string train_report_json(const TrainReport& report);

}  // namespace junkd::cli
