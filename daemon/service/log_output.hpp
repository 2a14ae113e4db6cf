#pragma once

#include <cstdint>
#include <string_view>

// Standard error, written so that a reader who stalls holds up nobody. Any thread may call these.
namespace junkd {

// Writes whole lines, or queues them. False if the queue is full, and they are dropped. At the exit, what is
// still queued gets a second.
bool write_to_log(std::string_view lines);

// Since the start: for a full queue, or because the write failed.
std::uint64_t dropped_log_lines();

}  // namespace junkd
