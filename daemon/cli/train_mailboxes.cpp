#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>

#include "core/ascii.hpp"
#include "core/mail/utf8.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/cli/progress.hpp"
#include "daemon/cli/train_report.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/mailboxes/training/mailbox_training.hpp"

namespace junkd::cli {
namespace {

namespace json = boost::json;

constexpr std::size_t problems_shown = 20;

std::string_view role_text(const MailboxReport::Folder& folder) {
  return folder.role ? name_of(*folder.role) : "doubtful";
}

std::string reasons_text(const ReasonCounts& reasons) {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : reasons) parts.push_back(fmt::format("{} {}", count, reason));
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string folders_text(const MailboxReport& report) {
  if (report.folders.empty()) {
    return fmt::format("Nothing is new in {} mailbox{}. To read all of it again, add --again.\n",
                       report.coverage.mailboxes, report.coverage.mailboxes == 1 ? "" : "es");
  }
  std::string text;
  const auto row = [&](const auto&... cells) {
    text += ascii::printable(fmt::format("{:<26} {:<8} {:>6} {:>6}  {}", cells...));
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  };
  row("FOLDER", "ROLE", "SPAM", "HAM", "PASSED OVER");
  std::string_view user;
  for (const MailboxReport::Folder& folder : report.folders) {
    if (std::exchange(user, folder.user) != folder.user) text += folder.user + '\n';
    row("  " + made_valid(folder.name), role_text(folder), folder.learnt.spam, folder.learnt.ham,
        reasons_text(folder.passed_over));
  }
  for (const Label label : both_labels) {
    if (!report.taken[label].empty())
      text += fmt::format("Taken as {}: {}.\n", name_of(label), reasons_text(report.taken[label]));
  }
  return text;
}

json::object to_json(const ReasonCounts& reasons) {
  json::object counts;
  for (const auto& [reason, count] : reasons) counts[reason] = count;
  return counts;
}

void add_to_json(const MailboxReport& report, json::object& object) {
  json::array folders;
  for (const MailboxReport::Folder& folder : report.folders) {
    folders.push_back(json::object{{"user", folder.user},
                                   {"folder", made_valid(folder.name)},
                                   {"role", role_text(folder)},
                                   {"spam", folder.learnt.spam},
                                   {"ham", folder.learnt.ham},
                                   {"passed_over", to_json(folder.passed_over)}});
  }
  json::array problems;
  for (const Error& problem : report.problems) problems.emplace_back(made_valid(problem.what()));
  object["mailboxes"] = report.coverage.mailboxes;
  object["folders"] = std::move(folders);
  object["taken"] = json::object{{"spam", to_json(report.taken.spam)}, {"ham", to_json(report.taken.ham)}};
  object["warnings"] = json::value_from(report.coverage.gaps());
  object["problems"] = std::move(problems);
}

// The account that owns the mail seldom owns the state.
Client client_for(const Settings& settings, bool dry_run) {
  try {
    return {settings, dry_run ? Service::Role::previewer : Service::Role::writer};
  } catch (const Error& error) {
    if (error.fault() != Fault::not_permitted) throw;
    throw Error(error.fault(), fmt::format("{}; start the daemon, or run this as root", error.what()));
  }
}

MailboxReport learn_through(Client& client, std::span<const std::unique_ptr<MailStore>> stores,
                            const Arguments& arguments) {
  std::optional<Progress> progress;
  const Pupil pupil{
      [&](const TeachRequest& request) { return client.teach(request); },
      [&](std::string_view probe) { return client.explain(probe, arguments.user.value_or("")); },
      [&](std::int64_t place) { return client.mailbox_notes(place); },
      [&](const std::vector<MailboxNotes>& notes) { client.keep(notes); }};
  // The daemon's settings say which headers it writes, and how much it has room for.
  return learn_from_mailboxes(stores, client.settings(), pupil,
                              {.pattern = {.user = arguments.user.value_or(""), .dry_run = arguments.dry_run},
                               .again = arguments.again,
                               .unwrap = arguments.unwrap,
                               .show_progress = [&](std::size_t done, std::size_t all) {
                                 if (!progress) progress.emplace(all);
                                 if (done % 128 == 0) progress->show(done);
                               }});
}

}  // namespace

int train_from_mailboxes(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  std::vector<std::unique_ptr<MailStore>> stores;
  stores.reserve(arguments.mailboxes.size());
  for (const std::string& source : arguments.mailboxes)
    stores.push_back(open_mail_store(source, arguments.remote));

  Client client = client_for(settings, arguments.dry_run);
  const MailboxReport found = learn_through(client, stores, arguments);
  TrainReport report{found.totals};
  for (const auto& store : stores) std::ranges::copy(store->skipped(), std::back_inserter(report.skipped));
  report.model = client.status();
  report.marks = found.marks;
  if (arguments.json) {
    json::object object = train_report_object(report);
    add_to_json(found, object);
    fmt::print("{}\n", json::serialize(object));
  } else {
    if (found.coverage.mailboxes > 0 && (found.problems.empty() || !found.folders.empty()))
      fmt::print("{}", folders_text(found));
    fmt::print("{}", train_report_text(report, arguments.user.has_value()));
    for (const std::string& gap : found.coverage.gaps()) fmt::print("Warning: {}\n", gap);
  }

  if (found.problems.empty()) return EX_OK;
  std::fflush(stdout);
  for (std::size_t i = 0; i < std::min(found.problems.size(), problems_shown); ++i)
    warn(found.problems[i].what());
  throw Error(found.problems.front().fault(),
              fmt::format("some mail could not be read, in {} place{}; the next run tries it again",
                          found.problems.size(), found.problems.size() == 1 ? "" : "s"));
}

}  // namespace junkd::cli
