#include "daemon/doors/http/watcher.hpp"

namespace junkd::http {

Watcher::Watcher(const Service& service)
    : service_(service), history_(time_now()), marks_({.subject_tag = service.settings()->subject_tag}) {}

void Watcher::scanned(std::string_view message, const Envelope& envelope, const Judgement& judgement,
                      std::chrono::nanoseconds took) {
  const Time now = time_now();
  activity_.count_scan(envelope.door, judgement.verdict, took, now);
  history_.add(message, envelope, judgement, now, service_.settings()->history_messages);
}

void Watcher::taught(const TeachRequest& request, const TeachReport& report) {
  activity_.count_lessons(request, report);
  marks_.note(request, report, service_.settings()->history_messages);
}

}  // namespace junkd::http
