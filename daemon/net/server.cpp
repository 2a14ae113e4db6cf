#include "daemon/net/server.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <cstring>
#include <ranges>
#include <thread>

#include "daemon/net/listener.hpp"
#include "daemon/net/loop.hpp"
#include "daemon/net/parallel.hpp"

namespace junkd {
namespace {

using namespace net;
using namespace std::chrono_literals;

constexpr int accepts_in_a_row = 32;  // then the first thread's own connections get a turn
constexpr auto complaint_period = 10s;

std::size_t thread_count(const Settings& settings) {
  return settings.threads != 0 ? settings.threads : usable_cores();
}

// Raises the limit on open files as far as allowed, and leaves some of them to the database and the threads.
std::size_t connection_limit(const Settings& settings) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  const std::size_t reserve = std::min<std::size_t>(64 + 3 * thread_count(settings), files.rlim_cur / 2);
  return std::min<std::size_t>(settings.max_connections, files.rlim_cur - reserve);
}

// A failure of a task must not end the daemon.
void call(const std::function<void()>& task) {
  try {
    if (task) task();
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
  }
}

}  // namespace

// The first loop also accepts, and hears the signals.
class Server::Engine {
 public:
  explicit Engine(const Settings& settings)
      : limits_{Budget(connection_limit(settings)), Budget(settings.max_buffer_mb << 20),
                std::chrono::seconds(settings.idle_seconds), std::chrono::seconds(settings.stall_seconds),
                std::chrono::seconds(settings.drain_seconds)},
        loops_(make_loops(thread_count(settings), limits_)),
        signals_(home(), SIGTERM, SIGINT, SIGHUP) {
    std::signal(SIGPIPE, SIG_IGN);  // the reader of the log may go away
  }

  void add(Door door, Listener listener, bool own) {
    auto open = std::ranges::find(doors_, door.name, &OpenDoor::name);
    if (open == doors_.end()) {
      open = doors_.emplace(doors_.end(), door.name, limits_, loops_.size());
    }
    entrances_.emplace_back(*open, std::move(door.converse), std::move(listener), own, home());
  }

  void every(std::chrono::milliseconds period, std::function<void()> task) {
    asio::co_spawn(home(), repeat(timers_.emplace_back(home()), period, std::move(task)), asio::detached);
  }

  void run(const std::function<void()>& reload, const std::function<void()>& stopping) {
    stopping_ = stopping;
    asio::co_spawn(home(), hear_signals(reload), asio::detached);
    for (Entrance& entrance : entrances_) asio::co_spawn(home(), accept(entrance), asio::detached);
    {
      std::vector<std::jthread> threads;
      for (Loop& loop : loops_ | std::views::drop(1)) threads.emplace_back([&loop] { loop.run(); });
      loops_.front().run();
    }
    for (OpenDoor& door : doors_) {
      door.workers.join();
      door.blocking_workers.join();
    }
    reloader_.join();
  }

  void stop() {
    asio::post(home(), [this] { begin_stopping(); });
  }

 private:
  struct Entrance {
    Entrance(OpenDoor& open, ConversationFactory factory, Listener socket, bool bound_here,
             const Executor& home)
        : door(open),
          converse(std::move(factory)),
          listener(std::move(socket)),
          readiness(home, listener->descriptor()),
          own(bound_here) {}
    ~Entrance() { close(); }

    void close() {
      if (listener) readiness.release();
      listener.reset();
    }

    OpenDoor& door;
    ConversationFactory converse;
    std::optional<Listener> listener;
    Socket readiness;  // borrows the listener's descriptor
    bool own;
  };

  static std::list<Loop> make_loops(std::size_t count, Limits& limits) {
    std::list<Loop> loops;
    while (loops.size() < std::max<std::size_t>(count, 1)) loops.emplace_back(limits);
    return loops;
  }

  Executor home() { return loops_.front().executor(); }

  // Returns 0 or the errno. On a tie the connection stays on this thread, which saves waking another.
  int accept_one(Entrance& entrance) {
    auto accepted = entrance.listener->accept();
    if (!accepted.socket) return accepted.error;
    std::ranges::min_element(loops_, {}, &Loop::load)
        ->take(entrance.door, entrance.converse, std::move(accepted.socket), std::move(accepted.peer));
    return 0;
  }

  // Without room, clients wait in the kernel's queue while silent connections are closed for them.
  Task<> accept(Entrance& entrance) {
    Timer pause(home());
    while (entrance.listener) {
      co_await entrance.readiness.async_wait(Socket::wait_read, asio::as_tuple(awaited));
      int error = 0;
      for (int count = 0; entrance.listener && error == 0 && count < accepts_in_a_row; ++count) {
        if (limits_.connections.spent()) {
          if (count != 0) break;  // perhaps nobody else is waiting
          make_room(entrance, "max_connections, or the limit on open files, is reached");
          if (limits_.connections.is_largest(entrance.door.connections)) error = EBUSY;
        }
        if (error == 0) error = accept_one(entrance);
      }
      if (error == 0 || error == EAGAIN || error == ECONNABORTED) continue;
      if (error != EBUSY) make_room(entrance, std::strerror(error));
      pause.expires_after(retry_period);
      co_await pause.async_wait(awaited);
    }
  }

  void make_room(const Entrance& entrance, std::string_view why) {
    if (const auto now = Clock::now(); now >= next_complaint_) {
      next_complaint_ = now + complaint_period;
      spdlog::warn("{}: no room for a connection ({}); closing those that are silent longest",
                   entrance.door.name, why);
    }
    for (Loop& loop : loops_) loop.make_room();
  }

  Task<> repeat(Timer& timer, std::chrono::milliseconds period, std::function<void()> task) {
    while (!stopped_) {
      timer.expires_after(period);
      co_await timer.async_wait(asio::as_tuple(awaited));
      if (!stopped_) call(task);
    }
  }

  Task<> hear_signals(std::function<void()> reload) {
    while (!stopped_) {
      if (const int number = co_await signals_.async_wait(awaited); number == SIGHUP) {
        asio::post(reloader_, [reload] { call(reload); });
      } else {
        begin_stopping();
      }
    }
  }

  void begin_stopping() {
    if (std::exchange(stopped_, true)) return;
    call(stopping_);
    signals_.cancel();
    for (Timer& timer : timers_) timer.cancel();
    for (Entrance& entrance : entrances_) {
      // Closing our own socket would reset the clients in its queue. In systemd's they wait for the next
      // daemon.
      while (entrance.own && !limits_.connections.spent() && accept_one(entrance) == 0) {
      }
      entrance.close();
    }
    for (Loop& loop : loops_) loop.drain();
  }

  Limits limits_;
  std::list<OpenDoor> doors_;
  std::list<Loop> loops_;
  asio::basic_signal_set<Executor> signals_;
  std::list<Entrance> entrances_;
  std::list<Timer> timers_;
  asio::thread_pool reloader_{1};
  std::function<void()> stopping_;
  Clock::time_point next_complaint_;
  bool stopped_ = false;
};

Server::Server(const Settings& settings) : engine_(std::make_unique<Engine>(settings)) {}

Server::~Server() = default;

void Server::listen(const Door& door, const Address& address, const SocketAccess& access,
                    std::span<const Address> held) {
  for (Listener& listener : Listener::open(door.name, address, access, held)) {
    engine_->add(door, std::move(listener), true);
  }
}

void Server::adopt(Door door, int descriptor) {
  Listener listener = Listener::adopt(door.name, descriptor);
  engine_->add(std::move(door), std::move(listener), false);
}

void Server::every(std::chrono::milliseconds period, std::function<void()> task) {
  engine_->every(period, std::move(task));
}

void Server::run(const std::function<void()>& reload, const std::function<void()>& stopping) {
  engine_->run(reload, stopping);
}

void Server::stop() { engine_->stop(); }

}  // namespace junkd
