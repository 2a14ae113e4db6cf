#pragma once

#include <string_view>

#include "daemon/doors/http/site.hpp"
#include "daemon/settings/settings.hpp"

// Who may use the console. The token travels only in the Authorization header, which a browser never adds
// by itself, so another site's request cannot carry it; the checks of Host and Origin stand behind that.
namespace junkd::http {

// Throws Error (not_permitted) for a request that names a foreign host, as after DNS rebinding, or that
// another site's page has made.
void require_same_site(const Request& request, const Settings& settings);

bool carries_token(const Request& request, std::string_view token);

}  // namespace junkd::http
