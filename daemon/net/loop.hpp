#pragma once

#include <atomic>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <chrono>
#include <list>
#include <optional>
#include <vector>

#include "core/file.hpp"
#include "daemon/net/budget.hpp"
#include "daemon/net/conversation.hpp"

// The inside of the Server. This header brings in Asio, so nothing outside daemon/net includes it.
namespace junkd::net {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;

// Naming the executor saves the type erasure that Asio's default costs on every operation.
using Executor = asio::io_context::executor_type;
using Socket = asio::posix::basic_stream_descriptor<Executor>;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;
template <typename T = void>
using Task = asio::awaitable<T, Executor>;
constexpr asio::use_awaitable_t<Executor> awaited;

// How often something that waits for room under a limit looks again.
constexpr std::chrono::milliseconds retry_period{10};

struct Limits {
  Budget connections;
  Budget memory;
  std::chrono::seconds idle;
  std::chrono::seconds stall;
  std::chrono::seconds drain;
};

// What all connections through one door share.
struct OpenDoor {
  OpenDoor(std::string door, Limits& limits, std::size_t worker_count)
      : name(std::move(door)),
        connections(limits.connections.add_door()),
        memory(limits.memory.add_door()),
        workers(worker_count) {}

  std::string name;
  Budget::Share& connections;
  Budget::Share& memory;
  std::atomic<std::size_t> working = 0;
  asio::thread_pool workers;              // its own, so that no scan queues behind a flood at another door
  asio::thread_pool blocking_workers{4};  // they wait for one writer, so more would gain nothing
};

// One thread's connections. Any thread may call the members; they take effect on the thread in run().
class Loop {
 public:
  explicit Loop(Limits& limits);
  ~Loop();

  // Returns after drain(), when the last connection has ended.
  void run();

  void take(OpenDoor& door, const ConversationFactory& factory, File socket, Peer peer);

  // Closes a few of the longest-silent connections of the door that has most.
  void make_room();

  void drain();

  [[nodiscard]] std::size_t load() const { return load_.load(std::memory_order_relaxed); }
  [[nodiscard]] Executor executor() { return context_.get_executor(); }

 private:
  struct Connection;

  Task<> serve(OpenDoor& door, const ConversationFactory& factory, File socket, Peer peer);
  Task<> converse(Connection& connection);
  Task<> wait_for_memory(Connection& connection);
  Task<> discard_input(Connection& connection);
  std::optional<std::string_view> read(Connection& connection);
  template <typename Predicate>
  std::vector<Connection*> silent(Predicate wanted);
  void free_memory();
  Task<> watch();
  [[nodiscard]] bool has_expired(Connection& connection, Clock::time_point now) const;

  Limits& limits_;
  asio::io_context context_{1};
  Timer watch_timer_;
  std::list<Connection> connections_;
  std::atomic<std::size_t> load_ = 0;  // also counts connections that are on their way to this thread
  std::vector<char> input_;            // for all connections, so that an idle one has no buffer
  std::optional<Clock::time_point> draining_since_;
};

}  // namespace junkd::net
