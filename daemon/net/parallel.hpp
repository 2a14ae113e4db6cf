#pragma once

#include <cstddef>
#include <functional>

namespace junkd {

// The cores that this process may run on.
std::size_t usable_cores();

// Calls `task` for each index below `count`, on all cores if there is enough to share, and returns when
// all are done. The first exception ends the run and is thrown again here. Any thread may call it, also
// from inside a task.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace junkd
