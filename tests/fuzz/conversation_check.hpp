#pragma once

#include <cstdint>
#include <cstdlib>

#include "tests/daemon/doors/scripted_scanner.hpp"

namespace junkd {

inline void require(bool condition) {
  if (!condition) std::abort();
}

// Judges all mail spam, under settings that take a door through most of its code.
inline ScriptedScanner eager_scanner() {
  ScriptedScanner script;
  script.settings->subject_tag = "[SPAM]";
  script.settings->quarantine_threshold = 0.95;
  script.settings->spamd_tell_from = {"local"};
  return script;
}

}  // namespace junkd
