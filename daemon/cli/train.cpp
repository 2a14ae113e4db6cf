#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <span>

#include "daemon/cli/progress.hpp"
#include "daemon/cli/sorted_mail.hpp"
#include "daemon/cli/train_report.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/mailboxes/files/sorted_folders.hpp"
#include "daemon/net/parallel.hpp"

namespace junkd::cli {
namespace {

constexpr std::size_t messages_per_read = 128;  // at once, on all cores

// Its mbox, Maildir or other folder.
std::string folder_of(const StoredMessage& message) {
  if (message.number != 0 || message.path == "-") return message.path;
  std::filesystem::path folder = std::filesystem::path(message.path).parent_path();
  if (folder.filename() == "cur" || folder.filename() == "new") folder = folder.parent_path();
  return folder.empty() ? "." : folder;
}

TrainReport teach_all(Client& client, SortedMail mail, const Arguments& arguments) {
  mail.find_marks([&](std::string_view probe) { return client.explain(probe, arguments.user.value_or("")); });
  const Progress progress(mail.messages.size());
  TrainingRun run([&](const TeachRequest& request) { return client.teach(request); },
                  {.user = arguments.user.value_or(""), .dry_run = arguments.dry_run});
  for (std::span<const StoredMessage> unread = mail.messages; !unread.empty();) {
    const auto some = unread.first(std::min(messages_per_read, unread.size()));
    unread = unread.subspan(some.size());
    std::vector<std::variant<std::string, SkippedFile>> lessons(some.size());
    for_each_in_parallel(some.size(), [&](std::size_t i) { lessons[i] = mail.read(some[i]); });
    for (std::size_t i = 0; i < some.size(); ++i) {
      if (auto* message = std::get_if<std::string>(&lessons[i])) {
        run.add(some[i].name(), {std::move(*message), some[i].label}, folder_of(some[i]));
      } else {
        mail.skipped.push_back(std::get<SkippedFile>(lessons[i]));
      }
    }
    progress.show(mail.messages.size() - unread.size());
  }
  return {run.finish(), std::move(mail.skipped), client.status(), std::move(mail.marks)};
}

}  // namespace

int train(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  SortedMail mail = sorted_mail(arguments, settings);
  const std::optional<std::string> problem = mail.problem;
  // A mailbox that nobody has opened yet is no mistake.
  if (mail.messages.empty() &&
      std::ranges::count(mail.skipped, unread_where_delivered, &SkippedFile::reason) == 0) {
    std::fputs(describe(mail.skipped).c_str(), arguments.json ? stderr : stdout);
    throw Error(Fault::bad_data, problem.value_or("there is no mail to learn in what was named"));
  }

  Client client(settings, arguments.dry_run ? Service::Role::previewer : Service::Role::writer);
  const TrainReport report = teach_all(client, std::move(mail), arguments);
  fmt::print("{}", arguments.json ? train_report_json(report)
                                  : train_report_text(report, arguments.user.has_value()));
  if (problem) throw Error(Fault::bad_data, *problem + (arguments.dry_run ? "" : "; the rest was learnt"));
  return EX_OK;
}

}  // namespace junkd::cli
