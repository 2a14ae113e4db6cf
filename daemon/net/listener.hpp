#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/file.hpp"
#include "daemon/net/server.hpp"

namespace junkd {

// A listening socket that never blocks. It removes the socket file that it made.
class Listener {
 public:
  struct Accepted {
    File socket{-1};
    Peer peer;
    int error = 0;  // the errno, if there is no socket
  };

  // One for each address of the host whose clients no socket at `held` takes already.
  // Throws Error naming the door, the address and the cure.
  static std::vector<Listener> open(std::string_view door, const Address& address,
                                    const Server::SocketAccess& access, std::span<const Address> held);

  // Takes over a socket that already listens. Throws Error if it does not.
  static Listener adopt(std::string_view door, int descriptor);

  Listener(Listener&&) = default;
  ~Listener();

  [[nodiscard]] Accepted accept() const;
  [[nodiscard]] int descriptor() const { return socket_.descriptor(); }

 private:
  explicit Listener(File socket, std::filesystem::path file = {});

  File socket_;
  std::filesystem::path file_;
};

}  // namespace junkd
