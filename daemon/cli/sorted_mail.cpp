#include "daemon/cli/sorted_mail.hpp"

#include "daemon/mailboxes/sorted_folders.hpp"

namespace junkd::cli {

SortedMail sorted_mail(const Arguments& arguments, const Settings& settings) {
  FoundMail found = named_mail(arguments);
  std::optional<std::string> not_mail;
  for (const StoredMessage& message : found.messages) {
    if (message.is_mail) continue;
    found.skipped.push_back({message.path, "not mail"});
    not_mail = message.path;
  }
  std::erase_if(found.messages, [](const StoredMessage& message) { return !message.is_mail; });
  if (!arguments.index.empty()) return {std::move(found)};
  return {lessons_from_folders(std::move(found), settings.verdict_header, time_now()), std::move(not_mail)};
}

}  // namespace junkd::cli
