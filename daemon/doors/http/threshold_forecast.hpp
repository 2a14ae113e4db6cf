#pragma once

#include <boost/json/fwd.hpp>

#include "daemon/service/reports.hpp"

namespace junkd::http {

// What `threshold` would do to 1,000 messages of which the share `prior` is spam, judged by the scores that
// the site's lessons get from each other, and how far those scores can be trusted.
boost::json::object threshold_forecast(const ScoreRecord& record, double threshold, double prior);

}  // namespace junkd::http
