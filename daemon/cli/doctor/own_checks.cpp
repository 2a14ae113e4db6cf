#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "daemon/cli/doctor/checks.hpp"
#include "daemon/cli/doctor/machine.hpp"
#include "daemon/service/spool_quota.hpp"
#include "storage/as_owner.hpp"

namespace junkd::doctor {
namespace {

// Among this many messages, somebody has found one that junkd got wrong.
constexpr std::uint64_t scans_that_bring_feedback = 1000;
constexpr std::chrono::days long_silence{30};
constexpr std::chrono::minutes spool_patience{5};
constexpr double sync_patience_seconds = 60;
constexpr std::size_t large_backlog = 1000;

constexpr const char* feedback_cure =
    "move a message into Junk in a mail client and run `junkd lessons`; if it is not listed, Dovecot's log "
    "says "
    "why junkd-learn failed (see docs/dovecot.md)";

void check_feedback(const Status& status, Time now, Findings& findings) {
  if (status.last_feedback) {
    const auto silence = std::chrono::floor<std::chrono::days>(now - *status.last_feedback);
    if (silence < long_silence) return findings.ok("feedback from users arrives");
    return findings.note(fmt::format("no feedback has arrived for {} days", silence.count()), feedback_cure);
  }
  if (status.scanned < scans_that_bring_feedback)
    return findings.note("no feedback has arrived yet", feedback_cure);
  findings.mistake(fmt::format("{} messages were scanned, but feedback has never arrived", status.scanned),
                   feedback_cure);
}

void check_cluster(const ClusterStatus& cluster, Findings& findings) {
  const std::string backlog = fmt::format("lag {}, outbox {}", cluster.lag, cluster.outbox);
  if (!cluster.connected || !cluster.problem.empty()) {
    return findings.mistake(
        fmt::format("the cluster's log is out of reach ({}): {}", backlog, cluster.problem),
        "see that PostgreSQL runs and that psql accepts the `cluster` URI; the outbox is kept and sent then");
  }
  const bool stuck = cluster.lag + cluster.outbox > 0 && cluster.seconds_since_sync > sync_patience_seconds;
  if (stuck || cluster.lag + cluster.outbox > large_backlog) {
    return findings.mistake(
        fmt::format("this host is behind the cluster ({})", backlog),
        "if `junkd status` does not show these falling, look for locks or load in PostgreSQL");
  }
  findings.ok(fmt::format("this host is in step with the cluster ({})", backlog));
}

}  // namespace

void check_status(const Status& status, Time now, Findings& findings) {
  if (!status.problem.empty()) {
    findings.mistake("the database cannot be used: " + status.problem,
                     "remove that cause and junkd recovers by itself; if the file is damaged, run "
                     "`junkd restore BACKUP`");
  }
  if (!status.spool_problem.empty()) {
    findings.mistake(status.spool_problem, "give it to the account that runs junkd, with mode 1733");
  }
  if (status.dropped_log_lines > 0) {
    findings.note(fmt::format("{} lines of the log were dropped", status.dropped_log_lines),
                  "see that something reads the daemon's standard error, or raise log_level");
  }
  if (status.ready) {
    findings.ok(fmt::format("the model is ready, with {} spam and {} good messages", status.spam_lessons,
                            status.ham_lessons));
  } else {
    findings.mistake("the model is not ready, so nothing is tagged: " + status.lacks,
                     "junkd train --mailboxes dovecot, or name the folder that holds the Maildirs");
  }
  check_feedback(status, now, findings);
  if (status.cluster) check_cluster(*status.cluster, findings);
}

void check_state(const Settings& settings, Findings& findings) {
  const AsOwner as_owner(settings.state);
  struct stat folder{};
  if (stat(settings.state.c_str(), &folder) != 0) return;
  const std::string owner = Account::find(std::to_string(folder.st_uid))->name;
  for (const char* name : {"junkd.db", "junkd.db-wal", "junkd.db-shm"}) {
    const std::string file = settings.state / name;
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) continue;
    if (status.st_uid != folder.st_uid) {
      findings.mistake(fmt::format("{} does not belong to {}, who owns the state", file, owner),
                       fmt::format("chown {} {}", owner, file));
    }
    if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
      findings.mistake(file + " is open to other accounts", "chmod 600 " + file);
    }
  }

  std::error_code unreadable;
  const auto long_ago = std::filesystem::file_time_type::clock::now() - spool_patience;
  const auto waiting = std::ranges::count_if(
      std::filesystem::directory_iterator(settings.state / "spool", unreadable), [&](const auto& file) {
        return file.path().extension() == feedback_extension && file.last_write_time(unreadable) < long_ago;
      });
  if (waiting > 0) {
    findings.mistake(fmt::format("{} pieces of feedback wait in {}/spool", waiting, settings.state.string()),
                     "start the daemon, which applies them; if it runs, its log says why it cannot");
  }
}

}  // namespace junkd::doctor
