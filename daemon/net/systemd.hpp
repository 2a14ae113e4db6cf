#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/settings/address.hpp"

// The daemon's side of systemd's protocols. Without systemd, none of this does anything.
namespace junkd {

struct InheritedSocket {
  std::string name;  // the unit's FileDescriptorName: "milter", "spamd", "http" or "control"
  int descriptor = -1;
  Address address;  // where it listens
};

// The listening sockets that were passed to this process. Call it once, before any thread starts.
// Throws Error for one that has another name or is no listening stream socket.
std::vector<InheritedSocket> inherited_sockets();

// Sends a state such as "READY=1", "STOPPING=1" or "WATCHDOG=1". Any thread may call it.
void notify_supervisor(std::string_view state);

// How often to send "WATCHDOG=1", if the supervisor wants it: a third of its time limit.
std::optional<std::chrono::milliseconds> watchdog_period();

}  // namespace junkd
