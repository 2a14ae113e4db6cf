#pragma once

#include <chrono>

#include "daemon/service/reports.hpp"
#include "daemon/settings/settings.hpp"

// The daemon's log, on standard error. Whatever is passed to spdlog comes out as one line of text or JSON.
// Logging never waits for a reader: see log_output.hpp.
namespace junkd {

// The first call must come before other threads log; later ones may come at any time.
void configure_log(const Settings& settings);

void log_scan(const Envelope& envelope, const Judgement& judgement, std::chrono::nanoseconds took);
void log_teaching(const TeachRequest& request, const TeachReport& report);
void log_undo(const LessonListing& undone);

}  // namespace junkd
