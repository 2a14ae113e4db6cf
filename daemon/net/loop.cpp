#include "daemon/net/loop.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>

#include "core/ascii.hpp"

namespace junkd::net {
namespace {

using namespace std::chrono_literals;
using Next = Conversation::Next;

constexpr std::size_t read_size = 128 << 10;
constexpr auto watch_period = 250ms;
constexpr auto silence_before_eviction = 250ms;  // only at a limit, and only for the longest silent
constexpr auto last_words = 2s;                  // for a peer that is about to be hung up on

// Resumes a coroutine when work() has both returned and called `done`, so that two calls never overlap.
template <typename Handler>
struct Job {
  Job(Handler resume, Executor home) : handler(std::move(resume)), executor(std::move(home)) {}

  void finish() {
    if (!finished.test_and_set()) leave();
  }
  void leave() {
    if (--parties == 0) {
      // The exception is handed over whole, so that only one thread ever holds it.
      asio::post(executor, [resume = std::move(handler), error = std::exchange(failure, {})]() mutable {
        resume(error);
      });
    }
  }

  Handler handler;
  Executor executor;
  std::exception_ptr failure;
  std::atomic_flag finished;
  std::atomic<int> parties = 2;
};

Task<> work(Conversation& conversation, OpenDoor& door, const Executor& home) {
  asio::thread_pool& workers = conversation.work_may_block() ? door.blocking_workers : door.workers;
  const auto start = [&conversation, &workers, home](auto handler) {
    auto job = std::make_shared<Job<decltype(handler)>>(std::move(handler), home);
    asio::post(workers, [&conversation, job] {
      try {
        conversation.work([job] { job->finish(); });
      } catch (...) {
        job->failure = std::current_exception();
        job->finish();
      }
      job->leave();
    });
  };
  return asio::async_initiate<decltype(awaited), void(std::exception_ptr)>(start, awaited);
}

// The peer has gone, which is too ordinary for the log.
struct Gone {};

}  // namespace

struct Loop::Connection {
  enum class State : std::uint8_t { fresh, talking, waiting_for_memory, working, hanging_up };

  Connection(OpenDoor& entrance, const Executor& executor, File accepted, Peer other_end)
      : door(entrance), socket(executor, accepted.descriptor()), peer(std::move(other_end)) {
    accepted.release();
  }
  ~Connection() { door.memory.change(held, 0); }

  void count_memory() {
    const std::size_t now_held = conversation->bytes_held() + reply.size();
    door.memory.change(std::exchange(held, now_held), now_held);
  }

  // Sends what the socket takes at once, and tells whether that was all.
  bool send() {
    const ssize_t count = ::send(socket.native_handle(), &reply[sent], reply.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) throw Gone{};
    if (count > 0) {
      sent += static_cast<std::size_t>(count);
      active_at = Clock::now();
    }
    if (sent < reply.size()) return false;
    std::string().swap(reply);
    sent = 0;
    return true;
  }

  // Mail servers leave Nagle's algorithm on, so after data that gets no reply their next write would wait
  // 40 ms for our delayed ACK.
  void acknowledge() {
    const int on = 1;
    if (!peer.ip.empty()) ::setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
  }

  [[nodiscard]] bool busy() const { return !reply.empty() || conversation->busy(); }
  [[nodiscard]] bool can_be_closed() const { return state != State::working && socket.is_open(); }

  [[nodiscard]] bool has_input() {
    char byte = 0;
    return ::recv(socket.native_handle(), &byte, 1, MSG_PEEK) > 0;
  }

  // Its coroutine wakes with an error, and ends.
  void close() {
    boost::system::error_code ignored;
    std::ignore = socket.close(ignored);
  }

  OpenDoor& door;
  Socket socket;
  Peer peer;
  std::unique_ptr<Conversation> conversation;
  std::string reply;
  std::size_t sent = 0;
  std::size_t held = 0;
  Clock::time_point active_at = Clock::now();
  State state = State::fresh;
};

Loop::Loop(Limits& limits) : limits_(limits), watch_timer_(executor()), input_(read_size) {}

Loop::~Loop() = default;

void Loop::run() {
  asio::co_spawn(executor(), watch(), asio::detached);
  context_.run();
}

void Loop::take(OpenDoor& door, const ConversationFactory& factory, File socket, Peer peer) {
  ++load_;
  door.connections.change(0, 1);
  asio::co_spawn(executor(), serve(door, factory, std::move(socket), std::move(peer)), asio::detached);
}

Task<> Loop::serve(OpenDoor& door, const ConversationFactory& factory, File socket, Peer peer) {
  auto connection = connections_.end();
  try {
    connection = connections_.emplace(connections_.end(), door, executor(), std::move(socket), peer);
    connection->conversation = factory(peer);
    co_await converse(*connection);
  } catch (const Gone&) {  // NOLINT(bugprone-empty-catch)
  } catch (const std::exception& error) {
    if (connection == connections_.end() || connection->socket.is_open()) {
      spdlog::warn("{}: closed the connection from {}: {}", door.name, peer.name(),
                   ascii::printable(error.what()));
    }
  }
  if (connection != connections_.end()) connections_.erase(connection);
  door.connections.change(1, 0);
  if (--load_ == 0 && draining_since_) watch_timer_.cancel();
}

Task<> Loop::converse(Connection& connection) {
  using State = Connection::State;
  Conversation& conversation = *connection.conversation;
  bool input_ended = false;
  Next next = Next::read;
  bool replied = false;
  while (next != Next::close) {
    if (next == Next::work) {
      connection.state = State::working;
      ++connection.door.working;
      const auto rest = [](OpenDoor* door) { --door->working; };
      const std::unique_ptr<OpenDoor, decltype(rest)> at_work(&connection.door, rest);
      co_await work(conversation, connection.door, executor());
      connection.active_at = Clock::now();
      next = conversation.receive({}, connection.reply);
    } else {
      if (input_ended) co_return;
      std::optional<std::string_view> input;
      // A new client has nearly always spoken by the time that it is accepted.
      for (bool wait = connection.state != State::fresh; !input; wait = true) {
        if (wait) co_await connection.socket.async_wait(Socket::wait_read, awaited);
        if (limits_.memory.must_give_way(connection.door.memory)) co_await wait_for_memory(connection);
        input = read(connection);
      }
      connection.active_at = Clock::now();
      input_ended = input->empty();
      next = input_ended ? conversation.end_of_input(connection.reply)
                         : conversation.receive(*input, connection.reply);
      if (next == Next::read && connection.reply.empty()) connection.acknowledge();
    }
    connection.state = State::talking;
    replied = !connection.reply.empty();
    while (replied && !connection.send()) {
      connection.count_memory();
      co_await connection.socket.async_wait(Socket::wait_write, awaited);
    }
    connection.count_memory();
  }
  if (replied && !input_ended) co_await discard_input(connection);
}

// Nothing if no input is there yet, and an empty view at its end. The view lasts until the next co_await.
std::optional<std::string_view> Loop::read(Connection& connection) {
  const ssize_t count = ::recv(connection.socket.native_handle(), input_.data(), input_.size(), 0);
  if (count >= 0) return std::string_view(input_.data(), static_cast<std::size_t>(count));
  if (errno != EAGAIN) throw Gone{};
  return std::nullopt;
}

// Closing with input unread would reset the connection, and the peer could lose the reply that says why.
Task<> Loop::discard_input(Connection& connection) {
  connection.state = Connection::State::hanging_up;
  ::shutdown(connection.socket.native_handle(), SHUT_WR);
  for (auto input = read(connection); !input || !input->empty(); input = read(connection)) {
    co_await connection.socket.async_wait(Socket::wait_read, awaited);
  }
}

// Not reading pushes back on the peer, while free_memory() and the work in hand make room.
Task<> Loop::wait_for_memory(Connection& connection) {
  const auto before = std::exchange(connection.state, Connection::State::waiting_for_memory);
  Timer timer(executor());
  while (connection.socket.is_open() && limits_.memory.must_give_way(connection.door.memory)) {
    timer.expires_after(2 * retry_period);
    co_await timer.async_wait(awaited);
  }
  connection.state = before;
}

// The open connections that `wanted` picks among those that have been silent for a moment.
template <typename Predicate>
std::vector<Loop::Connection*> Loop::silent(Predicate wanted) {
  const auto since = Clock::now() - silence_before_eviction;
  std::vector<Connection*> found;
  for (Connection& connection : connections_) {
    if (connection.can_be_closed() && connection.active_at < since && wanted(connection)) {
      found.push_back(&connection);
    }
  }
  return found;
}

void Loop::make_room() {
  asio::post(executor(), [this] {
    auto victims = silent([this](const Connection& connection) {
      return connection.state != Connection::State::waiting_for_memory &&
             limits_.connections.is_largest(connection.door.connections);
    });
    if (victims.empty()) return;
    const auto last = victims.begin() + 1 + std::ssize(victims) / 64;
    std::ranges::partial_sort(victims, last, {}, &Connection::active_at);
    std::for_each(victims.begin(), last, [](Connection* victim) { victim->close(); });
  });
}

void Loop::free_memory() {
  auto victims = silent([this](const Connection& connection) {
    const OpenDoor& door = connection.door;
    const bool waits_its_turn =
        connection.state == Connection::State::waiting_for_memory && door.working != 0;
    // Comparing with the average spares small messages here while the hoarders are on another thread.
    return !waits_its_turn && limits_.memory.must_give_way(door.memory) &&
           (connection.held + 1) * door.connections.used() > door.memory.used();
  });
  std::ranges::sort(victims, std::greater(), &Connection::held);
  std::size_t freed = 0;
  for (Connection* victim : victims) {
    if (freed > limits_.memory.limit() / 8) break;
    freed += victim->held;
    victim->close();
  }
  if (freed != 0)
    spdlog::warn("max_buffer_mb is reached: closed silent connections that held {} bytes", freed);
}

void Loop::drain() {
  asio::post(executor(), [this] {
    draining_since_ = Clock::now();
    watch_timer_.cancel();
  });
}

// One timer looks at all connections, which spares each read a timer of its own.
Task<> Loop::watch() {
  while (!draining_since_ || load_ != 0) {
    const auto now = Clock::now();
    std::size_t cut_short = 0;
    for (Connection& connection : connections_) {
      if (!connection.can_be_closed() || !has_expired(connection, now)) continue;
      cut_short += connection.busy() ? 1 : 0;
      connection.close();
    }
    if (cut_short != 0) {
      spdlog::warn("closed {} connection(s) inside a message or request, after {}", cut_short,
                   draining_since_ ? "drain_seconds" : "a silence of stall_seconds");
    }
    if (limits_.memory.spent()) free_memory();
    watch_timer_.expires_after(draining_since_ ? retry_period : watch_period);
    co_await watch_timer_.async_wait(asio::as_tuple(awaited));
  }
}

bool Loop::has_expired(Connection& connection, Clock::time_point now) const {
  using State = Connection::State;
  const auto silence = now - connection.active_at;
  if (connection.state == State::hanging_up) return silence > last_words;
  const bool receiving = connection.conversation->peer_may_be_receiving();
  if (draining_since_) {
    const auto draining_for = now - *draining_since_;
    if (draining_for > limits_.drain) return true;
    // Postfix tells of a message only at DATA and never reconnects within an SMTP session, so a session
    // that has just begun gets a moment to show that it has mail.
    const bool may_speak_soon = receiving || connection.state == State::fresh;
    if (!connection.busy()) {
      return (!may_speak_soon || std::max(silence, draining_for) > last_words) && !connection.has_input();
    }
  }
  return silence > (connection.busy() && !receiving ? limits_.stall : limits_.idle);
}

}  // namespace junkd::net
