#include "daemon/cli/train_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/array.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "core/ascii.hpp"
#include "core/mail/utf8.hpp"
#include "daemon/service/explanation_text.hpp"
#include "daemon/service/json.hpp"

namespace junkd::cli {
namespace {

namespace json = boost::json;

constexpr std::size_t suspects_shown = 20;

std::string suspects_text(const std::vector<TrainReport::NamedSuspect>& suspects, bool for_user) {
  if (suspects.empty()) return "";
  std::string text = fmt::format("The other lessons contradict the label of {} message{}:\n", suspects.size(),
                                 suspects.size() == 1 ? "" : "s");
  for (std::size_t i = 0; i < std::min(suspects.size(), suspects_shown); ++i) {
    const auto& [path, label, posterior] = suspects[i];
    text += fmt::format("  given as {:<4}  posterior {}  {}\n", name_of(label), posterior_text(posterior),
                        ascii::printable(path));
  }
  if (suspects.size() > suspects_shown)
    text += fmt::format("  and {} more, which --json lists\n", suspects.size() - suspects_shown);
  return text + fmt::format(
                    "If one is in the wrong folder, move it and train again.\n"
                    "If its label is right, confirm it with 'junkd learn ham|spam{} PATH'.\n",
                    for_user ? " --user NAME" : "");
}

std::string folders_text(const TrainReport& report) {
  if (report.learnt_by_folder.empty()) return "";
  const auto row = [](const auto&... cells) { return fmt::format("{:>6} {:>6}  {}\n", cells...); };
  std::string text = row("SPAM", "HAM", "FROM");
  for (const auto& [folder, learnt] : report.learnt_by_folder)
    text += row(learnt.spam, learnt.ham, ascii::printable(folder));
  return text;
}

}  // namespace

std::string train_report_text(const TrainReport& report, bool for_user) {
  std::string text = report.dry_run ? folders_text(report) : "";
  text +=
      fmt::format("{} {} spam and {} ham{}.\n", report.dry_run ? "Would learn" : "Learnt", report.learnt.spam,
                  report.learnt.ham, report.batch ? fmt::format(" as batch {}", *report.batch) : "");
  if (report.relabelled > 0)
    text += fmt::format("Of those, {} had the other label before.\n", report.relabelled);
  if (report.known > 0) text += fmt::format("Skipped {} (already learnt).\n", report.known);
  text += describe(report.skipped) + describe(report.marks);
  if (report.expired > 0) {
    text +=
        fmt::format("{} of the oldest lessons expired. To keep more, raise max_lessons or max_model_mb.\n",
                    report.expired);
  }
  text += suspects_text(report.suspects, for_user);
  if (report.dry_run) return text;
  const Status& model = report.model;
  return text + fmt::format("The model has {} spam and {} ham lessons, and is {}.\n", model.spam_lessons,
                            model.ham_lessons, model.ready ? "ready" : "not ready: it " + model.lacks);
}

json::object train_report_object(const TrainReport& report) {
  json::array folders;
  for (const auto& [folder, learnt] : report.learnt_by_folder)
    folders.push_back(
        json::object{{"folder", made_valid(folder)}, {"spam", learnt.spam}, {"ham", learnt.ham}});
  json::array skipped;
  for (const auto& [path, reason] : report.skipped)
    skipped.push_back(json::object{{"path", made_valid(path)}, {"reason", reason}});
  json::array suspects;
  for (const auto& [path, label, posterior] : report.suspects)
    suspects.push_back(
        json::object{{"path", made_valid(path)}, {"label", name_of(label)}, {"posterior", posterior}});
  return {
      {"dry_run", report.dry_run},       {"batch", report.batch ? json::value(*report.batch) : json::value()},
      {"spam", report.learnt.spam},      {"ham", report.learnt.ham},
      {"relabelled", report.relabelled}, {"already_known", report.known},
      {"expired", report.expired},       {"folders", std::move(folders)},
      {"skipped", std::move(skipped)},   {"marks", to_json(report.marks)},
      {"suspects", std::move(suspects)}, {"model", to_json(report.model)}};
}

std::string train_report_json(const TrainReport& report) {
  return json::serialize(train_report_object(report)) + "\n";
}

}  // namespace junkd::cli
