#pragma once

#include <optional>

#include "daemon/cli/commands.hpp"

namespace junkd::cli {

// What `train` learns and `eval` plays, in their order: that of an index, or else that of date.
struct SortedMail : FoundMail {
  std::optional<std::string> not_mail;  // a file among the skipped that --ham or --spam named itself
};

SortedMail sorted_mail(const Arguments& arguments, const Settings& settings);

}  // namespace junkd::cli
