#pragma once

#include <string>

#include "daemon/doors/http/activity.hpp"

namespace junkd::http {

// The body of /metrics, in Prometheus's text format. It names no user and no message.
std::string prometheus_text(const Activity::Totals& totals, const Status& status);

}  // namespace junkd::http
