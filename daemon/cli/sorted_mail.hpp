#pragma once

#include <optional>

#include "daemon/cli/commands.hpp"
#include "daemon/mailboxes/files/filter_marks.hpp"

namespace junkd::cli {

// What `train` learns and `eval` plays, in their order: that of an index, or else that of date.
struct SortedMail : FoundMail {
  std::optional<std::string> problem;  // of a file among the skipped that --ham or --spam named itself
  std::vector<FilterMark> marks;
  Extent extent = Extent::lesson;
  bool skips_wrapped = false;

  // Looks for what an earlier filter has left on the mail, which read() then leaves out.
  void find_marks(const std::function<Explanation(std::string_view)>& explain = {});

  // The lesson in one of the messages, or why there is none. Any thread may call it.
  [[nodiscard]] std::variant<std::string, SkippedFile> read(const StoredMessage& message) const;
};

SortedMail sorted_mail(const Arguments& arguments, const Settings& settings);

}  // namespace junkd::cli
