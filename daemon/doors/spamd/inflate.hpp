#pragma once

#include <functional>
#include <string_view>

namespace junkd::spamd {

// Passes what a zlib stream holds to `sink`, in small pieces. Throws Error if `compressed` is not exactly
// one stream, or as soon as that proves to hold more than `limit` bytes.
void inflate(std::string_view compressed, std::size_t limit,
             const std::function<void(std::string_view)>& sink);

}  // namespace junkd::spamd
