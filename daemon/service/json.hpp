#pragma once

#include <boost/json/object.hpp>

#include "daemon/service/reports.hpp"

// The reports as scripts see them, from `--json` and from the HTTP API alike. Times are RFC 3339 in UTC.
namespace junkd {

boost::json::object to_json(const Judgement& judgement);
boost::json::object to_json(const Explanation& explanation);
boost::json::object to_json(const TeachReport::Item& item);
boost::json::object to_json(const TeachReport& report);
boost::json::object to_json(const LessonListing& listing);
boost::json::object to_json(const Status& status);

}  // namespace junkd
