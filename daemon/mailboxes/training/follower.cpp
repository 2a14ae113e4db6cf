#include "daemon/mailboxes/training/follower.hpp"

#include <spdlog/spdlog.h>

#include <map>
#include <set>

#include "core/ascii.hpp"
#include "daemon/mailboxes/stores/maildir_store.hpp"
#include "daemon/mailboxes/training/junk_watch.hpp"
#include "daemon/mailboxes/training/mailbox_training.hpp"
#include "daemon/service/waiting.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;
using Problems = std::set<std::string>;

struct Pace {
  std::chrono::nanoseconds shortest_pause;
  std::chrono::nanoseconds longest_pause;
  int pause_per_work;  // bounds the share of a core, however many Maildirs there are
};

void go_round(Service& service, const Pace& pace, const std::stop_token& stop,
              const std::function<Problems(const Settings&)>& make_round) {
  for (Problems known; !stop.stop_requested();) {
    const auto start = std::chrono::steady_clock::now();
    Problems problems = make_round(*service.settings());
    for (const std::string& problem : problems) {
      if (!known.contains(problem) && !stop.stop_requested())
        spdlog::warn("follow_maildirs: {}", ascii::printable(problem));
    }
    known = std::move(problems);
    rest(std::clamp((std::chrono::steady_clock::now() - start) * pace.pause_per_work, pace.shortest_pause,
                    pace.longest_pause),
         stop);
  }
}

TeachReport teach(Service& service, TeachRequest request) {
  TeachReport report = std::move(teach_and_wait(service, {std::move(request)}).front());
  if (report.failure) throw Error(*report.failure);
  return report;
}

Problems train(Service& service, const Settings& settings, const std::stop_token& stop) {
  std::vector<maildir::Location> locations;
  for (const std::string& pattern : settings.follow_maildirs)
    std::ranges::move(maildir::expand(pattern), std::back_inserter(locations));
  const Pupil pupil{[&](const TeachRequest& request) { return teach(service, request); },
                    [&](std::string_view probe) { return service.explain(probe, ""); },
                    [&](std::int64_t place) { return service.mailbox_notes(place); },
                    [&](const std::vector<MailboxNotes>& notes) { service.keep(notes); }};
  Problems problems;
  try {
    const std::array stores = {maildir::open_store(locations)};
    const MailboxReport report = learn_from_mailboxes(
        stores, settings, pupil, {.pattern = {.source = "maildir"}, .only_settled = true, .stop = stop});
    for (const Error& problem : report.problems) problems.insert(problem.what());
  } catch (const std::exception& error) {
    problems.insert(fmt::format("cannot learn from the mailboxes: {}", error.what()));
  }
  return problems;
}

class JunkRounds {
 public:
  JunkRounds(Service& service, std::stop_token stop) : service_(service), stop_(std::move(stop)) {}

  Problems make_round(const Settings& settings) {
    Watches earlier = std::exchange(watches_, {});
    for (const std::string& pattern : settings.follow_maildirs) {
      const auto locations = maildir::expand(pattern);
      if (locations.empty()) problems_.insert(pattern + " matches no folder that junkd may read");
      for (const auto& location : locations) {
        if (stop_.stop_requested()) return {};
        watches_.insert(earlier.extract(location.path()));
        look(watches_.try_emplace(location.path(), location, settings.state / "maildirs").first, settings);
      }
    }
    return std::exchange(problems_, {});
  }

 private:
  using Watches = std::map<std::filesystem::path, maildir::JunkWatch>;

  void look(Watches::iterator watch, const Settings& settings) {
    TeachRequest request{.user = maildir::user_of(watch->first), .source = "maildir"};
    try {
      watch->second.look(settings, [&](std::vector<TeachRequest::Item> items) {
        if (stop_.stop_requested()) throw Error(Fault::try_again, "the daemon is stopping");
        request.items = std::move(items);
        request.batch =
            teach(service_, request).batch;  // so that all the moves of one look can be undone together
      });
    } catch (const std::exception& error) {
      problems_.insert(fmt::format("cannot follow {}: {}", watch->first.string(), error.what()));
    }
  }

  Service& service_;
  std::stop_token stop_;
  Watches watches_;
  Problems problems_;
};

}  // namespace

MaildirFollower::MaildirFollower(Service& service)
    : watching_junk_([&service](const std::stop_token& stop) {
        JunkRounds rounds(service, stop);
        go_round(service, {2s, 1min, 20}, stop,
                 [&](const Settings& settings) { return rounds.make_round(settings); });
      }),
      training_([&service](const std::stop_token& stop) {
        go_round(service, {5s, 1h, 50}, stop,
                 [&](const Settings& settings) { return train(service, settings, stop); });
      }) {}

}  // namespace junkd
