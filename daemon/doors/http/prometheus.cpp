#include "daemon/doors/http/prometheus.hpp"

#include <fmt/format.h>

#include <iterator>

namespace junkd::http {
namespace {

class Exposition {
 public:
  Exposition& family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    fmt::format_to(std::back_inserter(text_), "# HELP junkd_{0} {2}\n# TYPE junkd_{0} {1}\n", name, type,
                   help);
    return *this;
  }

  // `rest` follows the family's name: labels, or a histogram's suffix.
  template <typename Number>
  Exposition& sample(std::string_view rest, Number value) {
    fmt::format_to(std::back_inserter(text_), "junkd_{}{} {}\n", name_, rest, +value);
    return *this;
  }

  template <typename Number>
  void gauge(std::string_view name, Number value, std::string_view help) {
    family(name, "gauge", help).sample("", value);
  }

  std::string take() && { return std::move(text_); }

 private:
  std::string_view name_;
  std::string text_;
};

void add_scans(Exposition& out, Activity::Totals totals) {
  // A series that first appears at 1 hides that message from rate().
  totals.by_door.try_emplace("milter");

  std::uint64_t failed_scans = 0;
  out.family("messages_total", "counter", "Live messages scanned.");
  for (const auto& [door, counts] : totals.by_door) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      out.sample(fmt::format(R"({{door="{}",verdict="{}"}})", door, verdict_names[i]), counts[i]);
    }
    failed_scans += counts[static_cast<std::size_t>(Verdict::error)];
  }

  out.family("scan_duration_seconds", "histogram", "Time taken to judge a live message.");
  std::uint64_t scans = 0;
  for (std::size_t i = 0; i < Activity::latency_bounds.size(); ++i) {
    scans += totals.by_latency[i];
    out.sample(fmt::format(R"(_bucket{{le="{}"}})", Activity::latency_bounds[i]), scans);
  }
  scans += totals.by_latency.back();
  out.sample(R"(_bucket{le="+Inf"})", scans).sample("_sum", totals.scan_seconds).sample("_count", scans);

  out.family("errors_total", "counter", "Messages that could not be judged or learnt.")
      .sample(R"({during="scan"})", failed_scans)
      .sample(R"({during="learn"})", totals.failed_lessons);
}

void add_learning(Exposition& out, const Activity::Totals& totals, const Status& status) {
  out.family("taught_total", "counter", "Messages taught on this host, by training or feedback.")
      .sample(R"({as="spam"})", totals.taught_spam)
      .sample(R"({as="ham"})", totals.taught_ham)
      .sample(R"({as="forget"})", totals.forgotten);
  out.family("lessons", "gauge", "Messages now standing as learnt.")
      .sample(R"({label="spam"})", status.spam_lessons)
      .sample(R"({label="ham"})", status.ham_lessons);
  out.family("corrections", "gauge", "Standing feedback that overturned a verdict.")
      .sample(R"({to="spam"})", status.corrections_to_spam)
      .sample(R"({to="ham"})", status.corrections_to_ham);
  out.family("expired_lessons_total", "counter", "Old lessons dropped to keep within the size limits.")
      .sample("", status.expired_lessons);
  const auto last_feedback = std::chrono::floor<std::chrono::seconds>(status.last_feedback.value_or(Time()));
  out.gauge("last_feedback_timestamp_seconds", last_feedback.time_since_epoch().count(),
            "When feedback last arrived, or 0.");
}

void add_model(Exposition& out, const Status& status) {
  out.gauge("ready", status.ready, "Whether the model has learnt enough to tag mail.");
  out.gauge("database_up", status.problem.empty(), "Whether the database could be used at the last try.");
  out.gauge("database_bytes", status.database_bytes, "Size of the database.");
  out.gauge("features", status.features, "Distinct features in the model.");
  out.gauge("users", status.users, "Users who have lessons of their own.");
  out.gauge("prior", status.prior, "The share of spam that verdicts assume.");
  out.gauge("threshold", status.threshold, "The posterior at which mail is tagged.");
}

void add_cluster(Exposition& out, const ClusterStatus& cluster) {
  out.gauge("cluster_connected", cluster.connected, "Whether PostgreSQL is reachable.");
  out.gauge("cluster_lag_entries", cluster.lag, "Entries of the shared log not yet applied here.");
  out.gauge("cluster_outbox_entries", cluster.outbox, "Changes made here and not yet in the shared log.");
  out.gauge("cluster_sync_age_seconds", cluster.seconds_since_sync, "Time since the log was last read.");
}

}  // namespace

std::string prometheus_text(const Activity::Totals& totals, const Status& status) {
  Exposition out;
  out.family("build_info", "gauge", "The running version.").sample("{version=\"" JUNKD_VERSION "\"}", 1);
  add_scans(out, totals);
  add_learning(out, totals, status);
  add_model(out, status);
  out.gauge("spool_up", status.spool_problem.empty(), "Whether feedback that waits can be read.");
  out.family("dropped_log_lines_total", "counter", "Lines that could not be written to the log.")
      .sample("", status.dropped_log_lines);
  if (status.cluster) add_cluster(out, *status.cluster);
  return std::move(out).take();
}

}  // namespace junkd::http
