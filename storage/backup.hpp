#pragma once

#include <cstddef>
#include <filesystem>

#include "storage/state_folder.hpp"

// Copies of the model. A copy is checked before it takes anything's place. All throw Error.
// Root acts as the state's owner within the state, and as itself elsewhere.
namespace junkd {

// Works while a daemon runs. Replaces `target` only if that is an earlier backup. Returns the number of
// lessons.
std::size_t write_backup(const StateFolder& state, const std::filesystem::path& target);

// Copies a backup into the state folder, where the daemon can reach it. Returns the number of lessons.
std::size_t stage_restore(const StateFolder& state, const std::filesystem::path& backup);

// Puts the staged copy in the place of the database, which must be closed and is kept as replaced_database().
void finish_restore(const StateFolder& state);

// Removes what copies to `target` have left beside it when they were killed. Does not throw.
void remove_abandoned_copies(const std::filesystem::path& target);

}  // namespace junkd
