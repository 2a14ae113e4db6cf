#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "daemon/net/conversation.hpp"
#include "daemon/settings/settings.hpp"

namespace junkd {

// Drives Conversations over TCP and unix sockets on all cores, within the settings' limits on
// connections, memory and time. It keeps the limits and the number of threads that it was made with.
class Server {
 public:
  struct Door {
    std::string name;  // for logs and errors
    ConversationFactory converse;
  };
  struct SocketAccess {
    mode_t mode = 0660;
    std::string group;  // empty leaves the daemon's own
  };

  explicit Server(const Settings& settings);
  ~Server();

  // Binds at once, replacing a stale unix socket but never a live one or another kind of file. An IP address
  // need not be assigned yet. What the door's adopted sockets, at `held`, cover is left to them.
  // Throws Error naming the address and the cure.
  void listen(const Door& door, const Address& address, const SocketAccess& access,
              std::span<const Address> held = {});

  // Takes over a socket that already listens, as systemd passes them.
  void adopt(Door door, int descriptor);

  // Calls `task` on a network thread every `period` until stopping begins. It must not block.
  void every(std::chrono::milliseconds period, std::function<void()> task);

  // Serves until SIGTERM or SIGINT, then calls `stopping`, stops accepting, finishes what is in flight and
  // returns. SIGHUP calls `reload` on a worker thread. The signals are caught from construction on.
  void run(const std::function<void()>& reload, const std::function<void()>& stopping);

  // Has the effect of SIGTERM. Any thread may call it.
  void stop();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace junkd
