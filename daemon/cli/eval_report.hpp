#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/evaluation/metrics.hpp"

namespace junkd::cli {

struct EvalQuestion {
  double threshold = 0.9;
  std::optional<double> prior;  // the share of spam to speak about; otherwise that of the trials
  double cost = 9;              // of losing a good message, in missed spams
};

std::string eval_report_text(std::span<const Trial> trials, const EvalQuestion& question);
std::string eval_report_json(std::span<const Trial> trials, const EvalQuestion& question);

}  // namespace junkd::cli
