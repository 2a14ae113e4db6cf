#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/service/reports.hpp"
#include "daemon/settings/settings.hpp"

namespace junkd::doctor {

struct Finding {
  enum class Kind : std::uint8_t { ok, note, mistake };

  Kind kind = Kind::ok;
  std::string text;
  std::string cure;
};

struct Findings {
  void ok(std::string text) { all.push_back({Finding::Kind::ok, std::move(text)}); }
  void note(std::string text, std::string advice = {}) {
    all.push_back({Finding::Kind::note, std::move(text), std::move(advice)});
  }
  void mistake(std::string text, std::string cure) {
    all.push_back({Finding::Kind::mistake, std::move(text), std::move(cure)});
  }

  std::vector<Finding> all;
};

// The database, readiness, feedback and the cluster.
void check_status(const Status& status, Time now, Findings& findings);

// Whether anything goes on learning from mailboxes. `last_lesson` is the latest that came from one.
void check_continued_learning(const Settings& settings, std::optional<Time> last_lesson, Time now,
                              Findings& findings);

// Who owns the state's files and may read them, and whether spooled feedback is stuck.
void check_state(const Settings& settings, Findings& findings);

// Whether alias_files names all of Postfix's `tables`, which are given as main.cf lists them.
void check_aliases(const Settings& settings, const std::string& tables, Findings& findings);

// These two ask the servers' own tools, postconf and doveconf, and throw Error if those fail.
void check_postfix(const Settings& settings, const std::string& config_folder, Findings& findings);
void check_dovecot(const Settings& settings, const std::string& config_file, Findings& findings);

}  // namespace junkd::doctor
