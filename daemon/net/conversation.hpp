#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace junkd {

// The other end of a connection.
struct Peer {
  std::string ip;            // empty on a unix socket
  std::optional<uid_t> uid;  // on a unix socket, as the kernel reports it

  [[nodiscard]] std::string name() const { return ip.empty() ? "a local client" : ip; }
};

// One connection's side of a protocol: bytes in, bytes out, and no I/O of its own. The server never makes
// two calls at once, and closes the connection if one throws.
class Conversation {
 public:
  enum class Next : std::uint8_t {
    read,   // send `reply`, then wait for more input
    work,   // send `reply`, then call work()
    close,  // send `reply`, then hang up
  };

  virtual ~Conversation() = default;

  // Takes all of `input`, which may be split anywhere, and appends what is to be sent to `reply`. This runs
  // on a network thread, so anything slower than the scan of a small message belongs in work().
  virtual Next receive(std::string_view input, std::string& reply) = 0;

  // The peer has stopped sending. Answers `work` or `close`.
  virtual Next end_of_input(std::string& /*reply*/) { return Next::close; }

  // Runs on a worker thread. `done` must be called once, from any thread, at once or later;
  // the server then calls receive() with no input to collect the reply.
  virtual void work(const std::function<void()>& done) { done(); }

  // Whether the coming work() may wait for something, such as the database. It then runs on other threads
  // than the work that only computes, so that no scan queues behind it.
  [[nodiscard]] virtual bool work_may_block() const { return false; }

  // Whether a message or request is in flight. Shutdown waits for those, and they have the shorter timeout.
  [[nodiscard]] virtual bool busy() const = 0;

  // Whether the peer may be silent because it is itself still receiving mail. It then has the longer
  // timeout even if busy, and a moment's grace at shutdown even if not.
  [[nodiscard]] virtual bool peer_may_be_receiving() const { return false; }

  // Bytes held for what is in flight, counted against the limit on all connections together.
  [[nodiscard]] virtual std::size_t bytes_held() const = 0;
};

using ConversationFactory = std::function<std::unique_ptr<Conversation>(const Peer&)>;

}  // namespace junkd
