#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include "daemon/cli/doctor/checks.hpp"
#include "daemon/cli/doctor/machine.hpp"

namespace junkd::doctor {
namespace {

constexpr std::chrono::days recently{8};  // enough for a weekly job

bool unit_is(const std::string& unit, std::string_view state) {
  return sd_booted() > 0 &&
         output_of("systemctl", {}, {"show", "--property=ActiveState", "--value", unit}) == state;
}

}  // namespace

void check_continued_learning(const Settings& settings, std::optional<Time> last_lesson, Time now,
                              Findings& findings) {
  if (unit_is("junkd-train.service", "failed")) {
    findings.mistake(
        "the last run of junkd-train.service failed",
        "`journalctl -u junkd-train` says why; mend that, and run `systemctl start junkd-train`");
  }
  if (unit_is("junkd-train.timer", "active"))
    return findings.ok("junkd-train.timer keeps learning from mailboxes");
  if (!settings.follow_maildirs.empty()) return findings.ok("follow_maildirs keeps learning from mailboxes");

  constexpr const char* cure =
      "systemctl enable --now junkd-train.timer, or have cron run `junkd train --mailboxes` (see "
      "docs/remote-stores.md)";
  if (!last_lesson)
    return findings.note("nothing learns from mailboxes, so junkd hears only of reported errors", cure);
  const auto age = std::chrono::floor<std::chrono::days>(now - *last_lesson);
  if (age >= recently)
    return findings.note(fmt::format("nothing has been learnt from mailboxes for {} days", age.count()),
                         cure);
  findings.ok(
      fmt::format("`train --mailboxes` learnt from mailboxes {} hours ago; if nothing runs it again, enable "
                  "junkd-train.timer",
                  std::chrono::floor<std::chrono::hours>(now - *last_lesson).count()));
}

}  // namespace junkd::doctor
