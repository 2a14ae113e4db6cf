#pragma once

#include <chrono>

namespace junkd {

using Time = std::chrono::sys_time<std::chrono::microseconds>;

inline Time time_now() {
  return std::chrono::time_point_cast<std::chrono::microseconds>(std::chrono::system_clock::now());
}

}  // namespace junkd
