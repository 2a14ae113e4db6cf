#pragma once

#include <optional>

#include "daemon/doors/http/site.hpp"
#include "daemon/doors/http/watcher.hpp"

// The JSON API under /api/, as docs/api.md describes it. Its caller is the administrator.
namespace junkd::http {

struct Backend {
  Service& service;
  const Watcher& watcher;
};

// The refusal of a wrong method. Throws Error for an unknown path or parameter.
std::optional<Response> screen_api_call(const Request& request);

// Both are for a request that has passed screen_api_call(). The answer either throws or calls `respond`.
bool api_call_may_block(const Request& request);
void answer_api_call(const Backend& backend, const Request& request, const Respond& respond);

}  // namespace junkd::http
