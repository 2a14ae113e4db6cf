#include <fmt/core.h>

#include <boost/json/serialize.hpp>

#include "daemon/cli/commands.hpp"
#include "daemon/doors/control/client.hpp"
#include "daemon/service/health.hpp"
#include "daemon/service/json.hpp"
#include "daemon/service/time_text.hpp"

namespace junkd::cli {
namespace {

void print(const Status& status, const Settings& settings) {
  const auto row = [](std::string_view name, const std::string& value) {
    fmt::print("{:<14}{}\n", name, value);
  };
  row("Model", status.ready ? "ready"
                            : fmt::format("not ready, so nothing is tagged: it {} (see 'junkd train --help')",
                                          status.lacks));
  if (!status.ready && status.users_ready_alone > 0) {
    row("", fmt::format("but {} users have taught enough for their own mail to be tagged",
                        status.users_ready_alone));
  }
  if (!status.problem.empty()) row("Problem", status.problem);
  if (!status.spool_problem.empty()) row("Problem", status.spool_problem);
  if (status.dropped_log_lines > 0)
    row("Log",
        fmt::format("{} lines were dropped, because they could not be written", status.dropped_log_lines));
  row("Daemon", status.daemon ? "running" : "not running");
  row("Lessons", fmt::format("{} spam, {} ham; {} users have their own", status.spam_lessons,
                             status.ham_lessons, status.users));
  row("Corrections", fmt::format("{} to spam, {} to ham; last feedback: {}", status.corrections_to_spam,
                                 status.corrections_to_ham,
                                 status.last_feedback ? time_text(*status.last_feedback) : "none"));
  row("Scanned",
      fmt::format("{} messages; prior {:.3f}, threshold {}", status.scanned, status.prior, status.threshold));
  row("State", fmt::format("{}: {:.1f} MB, {} features", settings.state.native(),
                           static_cast<double>(status.database_bytes) / 1e6, status.features));
  if (const auto& cluster = status.cluster) {
    row("Cluster", fmt::format("{}; lag {}, outbox {}", cluster->connected ? "connected" : cluster->problem,
                               cluster->lag, cluster->outbox));
  }
}

}  // namespace

int status(const Arguments& arguments) {
  const Settings settings = load_settings(arguments.settings);
  const Status status = Client(settings, Service::Role::reader).status();
  if (arguments.json) {
    fmt::print("{}\n", boost::json::serialize(to_json(status)));
  } else {
    print(status, settings);
  }
  return EX_OK;
}

int health(const Arguments& arguments) {
  Client client(load_settings(arguments.settings), std::nullopt);
  const Judgement judgement = client.classify(health_probe, "");
  const std::string problem = health_problem(judgement, client.status());
  if (!problem.empty()) throw Error(Fault::unavailable, problem);
  fmt::print("healthy\n");
  return EX_OK;
}

}  // namespace junkd::cli
