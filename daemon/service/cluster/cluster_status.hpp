#pragma once

#include <cstddef>
#include <string>

namespace junkd {

struct ClusterStatus {
  bool connected = false;
  std::size_t outbox = 0;    // changes made here that the log does not have yet
  std::size_t lag = 0;       // entries of the log, as last seen, that are not applied here yet
  std::size_t position = 0;  // of the last entry applied here
  double seconds_since_sync = 0;
  std::string problem;  // empty if there is none
};

}  // namespace junkd
