#pragma once

#include <boost/json/fwd.hpp>

#include "daemon/doors/http/api.hpp"

// The API's views of the history. Messages are scored again as they are shown, so that lessons are seen to
// work.
namespace junkd::http {

// A page of the messages that match `search` and `view`.
boost::json::object list_recent(const Backend& backend, const Request& request);

// The message `id`, with the start of its source.
boost::json::object show_recent(const Backend& backend, const Request& request);

}  // namespace junkd::http
