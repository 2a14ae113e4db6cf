#include "daemon/cli/doctor/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "core/ascii.hpp"
#include "daemon/cli/doctor/checks.hpp"
#include "daemon/doors/control/client.hpp"

namespace junkd {
namespace {

using doctor::Finding;
using doctor::Findings;

// A running daemon's settings replace `settings`, since they are the ones in force.
void check_daemon(Settings& settings, Findings& findings) {
  Client client(settings, Service::Role::reader);
  if (client.through_daemon()) {
    settings = client.settings();
    findings.ok("the daemon runs");
  } else {
    findings.mistake(
        "no daemon runs on " + settings.state.string(),
        "systemctl start junkd, or `junkd serve`; if it uses another state, name that with --state");
  }
  const Time now = time_now();
  const Status status = client.status();
  doctor::check_status(status, now, findings);
  if (!status.problem.empty()) return;
  const auto latest = client.lessons({.mailboxes = true}, 1).batches;
  doctor::check_continued_learning(
      settings, latest.empty() ? std::nullopt : std::optional(latest.front().taught_at), now, findings);
}

void print(const Finding& finding) {
  static constexpr std::array<std::string_view, 3> marks = {"ok", "note", "MISTAKE"};
  fmt::print("{:8} {}\n", marks[static_cast<std::size_t>(finding.kind)], ascii::printable(finding.text));
  if (!finding.cure.empty()) fmt::print("{:8} cure: {}\n", "", ascii::printable(finding.cure));
}

}  // namespace

int run_doctor(const Settings& given, const DoctorOptions& options) {
  Settings settings = given;
  Findings findings;
  const auto check = [&](std::string_view subject, const std::function<void()>& run) {
    try {
      run();
    } catch (const std::exception& error) {
      findings.mistake(fmt::format("{} cannot be checked: {}", subject, error.what()),
                       "mend that, and run `junkd doctor` again as root");
    }
  };
  check("the daemon", [&] { check_daemon(settings, findings); });
  check("the state", [&] { doctor::check_state(settings, findings); });
  check("Postfix", [&] { doctor::check_postfix(settings, options.postfix_config, findings); });
  check("the mail store", [&] { doctor::check_dovecot(settings, options.dovecot_config, findings); });

  std::ranges::for_each(findings.all, print);
  const auto mistakes = std::ranges::count(findings.all, Finding::Kind::mistake, &Finding::kind);
  fmt::print("\n{} mistake{} found.\n", mistakes, mistakes == 1 ? "" : "s");
  return mistakes == 0 ? EX_OK : EX_CONFIG;
}

}  // namespace junkd
