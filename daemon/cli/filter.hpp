#pragma once

#include <functional>
#include <string_view>

#include "daemon/settings/settings.hpp"

namespace junkd {

// `junkd filter`: copies a message from standard input to standard output and tags it. If it cannot be
// judged, bad settings included, it is copied unchanged, standard error says why, and the result is still 0.
// Throws Error only if the copying itself fails, so that the caller keeps its own copy.
int run_filter(const std::function<Settings()>& load_settings, std::string_view user);

}  // namespace junkd
