#include <fmt/core.h>

#include <cstdio>
#include <future>
#include <span>

#include "core/evaluation/online_trial.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/cli/eval_report.hpp"
#include "daemon/cli/progress.hpp"
#include "daemon/cli/sorted_mail.hpp"
#include "daemon/net/parallel.hpp"
#include "daemon/service/live_state.hpp"

namespace junkd::cli {
namespace {

constexpr std::size_t messages_at_once = 512;
// A scratch model has no secrets, and a fixed seed makes runs repeatable.
constexpr std::uint64_t scratch_seed = 0;

using Played = std::variant<Reading, SkippedFile>;

std::vector<Played> read_all(std::span<const StoredMessage> messages, const SortedMail& mail,
                             const FeatureReader& reader) {
  std::vector<Played> lessons(messages.size());
  for_each_in_parallel(messages.size(), [&](std::size_t i) {
    const auto message = mail.read(messages[i]);
    if (const auto* text = std::get_if<std::string>(&message)) {
      lessons[i] = reader.read_lesson(*text);
    } else {
      lessons[i] = std::get<SkippedFile>(message);
    }
  });
  return lessons;
}

}  // namespace

int eval(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  if (arguments.prior && !is_open_probability(*arguments.prior)) {
    throw Error(Fault::usage, "--prior must be a share above 0 and below 1, such as 0.02 for 2%");
  }
  if (!is_open_probability(recommended_threshold(arguments.cost)))
    throw Error(Fault::usage, "--cost must be a number above 0");
  SortedMail mail = sorted_mail(arguments, settings);
  if (mail.problem) throw Error(Fault::bad_data, *mail.problem);
  mail.find_marks();
  std::fputs((describe(mail.skipped) + describe(mail.marks)).c_str(), stderr);
  const std::vector<StoredMessage>& messages = mail.messages;
  if (messages.size() <= arguments.warmup) {
    throw Error(Fault::bad_data,
                fmt::format("nothing is left to score: there are {} messages and the warm-up takes {}",
                            messages.size(), arguments.warmup));
  }

  const FeatureReader reader = reader_for(settings, scratch_seed);
  OnlineTrial trial({.policy = policy_for(settings, {}),
                     .limits = size_limits_for(settings),
                     .fixed_prior = arguments.scores && arguments.prior ? arguments.prior : settings.prior,
                     .warmup = arguments.warmup,
                     .errors_only = arguments.feedback == "errors"});
  const auto read_from = [&](std::size_t start) {
    const auto some = std::span(messages).subspan(start, std::min(messages_at_once, messages.size() - start));
    return std::async(std::launch::async, read_all, some, std::cref(mail), std::cref(reader));
  };
  std::vector<Trial> trials;
  std::vector<SkippedFile> unread;
  {
    const Progress progress(messages.size());
    auto next = read_from(0);
    for (std::size_t played = 0; played < messages.size(); progress.show(played)) {
      const std::vector<Played> lessons = next.get();
      next = read_from(played + lessons.size());
      for (const Played& lesson : lessons) {
        const Label label = messages[played++].label;
        const auto* reading = std::get_if<Reading>(&lesson);
        if (reading == nullptr) {
          unread.push_back(std::get<SkippedFile>(lesson));
        } else if (const auto scored = trial.play(reading->id, reading->features, label)) {
          trials.push_back(*scored);
        }
      }
    }
  }
  std::fputs(describe(unread).c_str(), stderr);
  if (trials.empty()) throw Error(Fault::bad_data, "nothing is left to score: the mail cannot be read");

  if (arguments.scores) {
    for (const Trial& scored : trials) fmt::print("{} {}\n", name_of(scored.label), scored.log_odds);
  } else {
    const EvalQuestion question{settings.threshold, arguments.prior, arguments.cost};
    fmt::print("{}",
               arguments.json ? eval_report_json(trials, question) : eval_report_text(trials, question));
  }
  return EX_OK;
}

}  // namespace junkd::cli
