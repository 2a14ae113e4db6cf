#pragma once

#include <sys/types.h>

#include <filesystem>

namespace junkd {

// Makes the group bits of a file's mode apply to `group`. Only a member may give a file to a group, so any
// other owner names the group in the file's access control list. Set the mode afterwards.
// Returns 0 or the errno.
[[nodiscard]] int open_to_group(const std::filesystem::path& file, gid_t group);

// Whether the file's access control list names `group`, as open_to_group() leaves it.
bool access_list_admits(const std::filesystem::path& file, gid_t group);

}  // namespace junkd
