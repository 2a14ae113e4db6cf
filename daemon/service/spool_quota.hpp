#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "core/file.hpp"

// An account may not list the spool, so it keeps a private tally there of the files that it has left.
namespace junkd {

constexpr std::string_view feedback_extension = ".feedback";
constexpr std::string_view draft_extension = ".draft";
constexpr std::string_view tally_extension = ".tally";

// Creates `draft`, a new file in the spool that is to hold `size` bytes of `user`'s feedback. It counts for
// as long as it is there, as a draft or as feedback. Throws Error (try_again) if the account, or that user
// within it, has no room left.
File create_within_quota(const std::filesystem::path& draft, std::size_t size, std::string_view user);

}  // namespace junkd
