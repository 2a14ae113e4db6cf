#include "daemon/mailboxes/follower.hpp"

#include <spdlog/spdlog.h>

#include <map>
#include <set>

#include "core/ascii.hpp"
#include "daemon/mailboxes/junk_watch.hpp"
#include "daemon/service/waiting.hpp"

namespace junkd {
namespace {

constexpr std::chrono::seconds shortest_pause{2};
constexpr std::chrono::seconds longest_pause{60};
constexpr int pause_per_work = 20;  // however many Maildirs there are, a twentieth of a core

class Rounds {
 public:
  Rounds(Service& service, std::stop_token stop) : service_(service), stop_(std::move(stop)) {}

  void run() {
    while (!stop_.stop_requested()) {
      const auto start = std::chrono::steady_clock::now();
      make_round();
      const auto pause = std::clamp<std::chrono::nanoseconds>(
          (std::chrono::steady_clock::now() - start) * pause_per_work, shortest_pause, longest_pause);
      rest(pause, stop_);
    }
  }

 private:
  using Watches = std::map<std::filesystem::path, maildir::JunkWatch>;

  void make_round() {
    const auto settings = service_.settings();
    Watches earlier = std::exchange(watches_, {});
    const std::set<std::string> known_problems = std::exchange(problems_, {});

    for (const std::string& pattern : settings->follow_maildirs) {
      const auto locations = maildir::expand(pattern);
      if (locations.empty()) problems_.insert(pattern + " matches no folder that junkd may read");
      for (const auto& location : locations) {
        if (stop_.stop_requested()) return;
        watches_.insert(earlier.extract(location.path()));
        look(watches_.try_emplace(location.path(), location, settings->state / "maildirs").first, *settings);
      }
    }
    for (const std::string& problem : problems_) {
      if (!known_problems.contains(problem)) spdlog::warn("follow_maildirs: {}", ascii::printable(problem));
    }
  }

  void look(Watches::iterator watch, const Settings& settings) {
    TeachRequest request{.user = maildir::user_of(watch->first), .source = "maildir"};
    try {
      watch->second.look(settings, [&](std::vector<TeachRequest::Item> items) {
        if (stop_.stop_requested()) throw Error(Fault::try_again, "the daemon is stopping");
        request.items = std::move(items);
        const TeachReport report = teach_and_wait(service_, {request}).front();
        if (report.failure) throw Error(*report.failure);
        request.batch = report.batch;  // so that all the moves of one look can be undone together
      });
    } catch (const std::exception& error) {
      problems_.insert(fmt::format("cannot follow {}: {}", watch->first.string(), error.what()));
    }
  }

  Service& service_;
  std::stop_token stop_;
  Watches watches_;
  std::set<std::string> problems_;
};

}  // namespace

MaildirFollower::MaildirFollower(Service& service)
    : thread_([&service](std::stop_token stop) { Rounds(service, std::move(stop)).run(); }) {}

}  // namespace junkd
