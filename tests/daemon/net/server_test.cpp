#include "daemon/net/server.hpp"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "core/error.hpp"
#include "core/file.hpp"
#include "daemon/net/unix_socket.hpp"

namespace junkd {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// Answers each line with itself, except for a few words that stand for what real protocols do.
class Parrot final : public Conversation {
 public:
  Parrot(const Peer& peer, std::shared_future<void> gate) : uid_(peer.uid.value()), gate_(std::move(gate)) {}

  Next receive(std::string_view input, std::string& reply) override {
    line_ += input;
    if (line_.starts_with("refuse")) return reply = "no\n", Next::close;
    if (!line_.ends_with('\n')) return Next::read;
    if (line_ == "throw\n") throw Error(Fault::protocol, "as asked");
    if (line_.starts_with("work")) return Next::work;
    reply = line_ == "who\n" ? std::to_string(uid_) + '\n' : line_;
    line_.clear();
    return Next::read;
  }

  void work(const std::function<void()>& done) override {
    if (line_ == "work badly\n") throw Error(Fault::io, "as asked");
    if (line_ == "work slowly\n") gate_.wait();
    line_ = "done\n";
    later_ = std::async(std::launch::async, done);
  }

  [[nodiscard]] bool work_may_block() const override { return line_ == "work slowly\n"; }
  [[nodiscard]] bool busy() const override { return !line_.empty(); }
  [[nodiscard]] std::size_t bytes_held() const override { return line_.size(); }

 private:
  uid_t uid_;
  std::shared_future<void> gate_;
  std::string line_;
  std::future<void> later_;
};

class Caller {
 public:
  explicit Caller(const fs::path& path) : socket_(::socket(AF_UNIX, SOCK_STREAM, 0)) {
    const timeval patience{.tv_sec = 60};
    ::setsockopt(socket_.descriptor(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    EXPECT_EQ(connect_unix(socket_.descriptor(), path), 0);
  }

  void say(std::string_view text) { ::send(socket_.descriptor(), text.data(), text.size(), MSG_NOSIGNAL); }

  // A line, or "closed".
  std::string hear() {
    std::string line;
    std::array<char, 4096> piece{};
    while (!line.ends_with('\n')) {
      const ssize_t count = ::recv(socket_.descriptor(), piece.data(), piece.size(), 0);
      if (count <= 0) return count < 0 && errno == EAGAIN ? "timed out" : "closed";
      line.append(piece.data(), static_cast<std::size_t>(count));
    }
    return line;
  }

  std::string ask(std::string_view text) { return say(text), hear(); }

 private:
  File socket_;
};

class NetServer : public testing::Test {
 protected:
  void SetUp() override { fs::create_directory(folder); }

  void TearDown() override {
    open_gate();
    if (thread.joinable()) stop();
    server.reset();
    fs::remove_all(folder);
  }

  void listen(Server& target, const fs::path& at, const Server::SocketAccess& access = {}) {
    target.listen(
        {at.filename(), [this](const Peer& peer) { return std::make_unique<Parrot>(peer, opened); }},
        {Address::Kind::local, at}, access);
  }

  void start() {
    server.emplace(settings);
    listen(*server, path, {.mode = 0604});
    listen(*server, other_door);
    thread = std::thread([this] { server->run([] {}, [this] { stopping.set_value(); }); });
  }

  void stop() {
    server->stop();
    thread.join();
  }

  void open_gate() {
    if (opened.wait_for(0s) != std::future_status::ready) gate.set_value();
  }

  std::string why_not(const fs::path& at, const Server::SocketAccess& access = {}) try {
    Server second(settings);
    listen(second, at, access);
    return "it listens";
  } catch (const Error& error) {
    return error.what();
  }

  fs::path folder = fs::temp_directory_path() / ("junkd-net-" + std::to_string(::getpid()));
  fs::path path = folder / "socket";
  fs::path other_door = folder / "other";
  Settings settings{.threads = 2};
  std::promise<void> gate;
  std::shared_future<void> opened = gate.get_future();
  std::promise<void> stopping;
  std::optional<Server> server;
  std::thread thread;
};

TEST_F(NetServer, ListensAtALongPathWithTheModeAndKnowsThePeer) {
  path = folder / std::string(150, 'd') / "socket";
  fs::create_directory(path.parent_path());
  start();
  EXPECT_EQ(fs::status(path).permissions(), static_cast<fs::perms>(0604));
  EXPECT_EQ(Caller(path).ask("who\n"), std::to_string(::geteuid()) + '\n');
  stop();
  EXPECT_FALSE(fs::exists(path));
}

TEST_F(NetServer, ReplacesAStaleSocketButNoLiveOneAndNoFile) {
  ASSERT_EQ(bind_unix(File(::socket(AF_UNIX, SOCK_STREAM, 0)).descriptor(), path), 0);
  start();
  std::ofstream(folder / "file") << "precious";
  EXPECT_NE(why_not(path).find("stop the program that listens there"), std::string::npos);
  EXPECT_NE(why_not(folder / "file").find("no socket"), std::string::npos);
  EXPECT_NE(why_not(folder / "missing/socket").find("make its folder"), std::string::npos);
  EXPECT_NE(why_not(folder / "new", {.group = "no-such-group"}).find("socket_group"), std::string::npos);
  EXPECT_EQ(fs::file_size(folder / "file"), 8U);
  EXPECT_EQ(Caller(path).ask("hello\n"), "hello\n");
}

TEST_F(NetServer, SendsAReplyLargerThanTheSocketTakes) {
  start();
  const std::string line = std::string(4 << 20, 'x') + '\n';
  EXPECT_TRUE(Caller(path).ask(line) == line);
}

TEST_F(NetServer, AFailureClosesOnlyItsOwnConnection) {
  start();
  Caller bystander(path);
  EXPECT_EQ(Caller(path).ask("throw\n"), "closed");
  EXPECT_EQ(Caller(path).ask("work badly\n"), "closed");
  EXPECT_EQ(bystander.ask("work\n"), "done\n");
}

TEST_F(NetServer, ARefusalReachesAClientThatIsStillSending) {
  start();
  Caller caller(path);
  EXPECT_EQ(caller.ask("refuse" + std::string(1 << 20, 'x')), "no\n");
  EXPECT_EQ(caller.hear(), "closed");
}

TEST_F(NetServer, BlockedWorkStopsNeitherReadingNorOtherWork) {
  start();
  std::vector<Caller> blocked;
  while (blocked.size() < 20) blocked.emplace_back(path).say("work slowly\n");
  EXPECT_EQ(Caller(path).ask("hello\n"), "hello\n");
  EXPECT_EQ(Caller(path).ask("work\n"), "done\n");
  EXPECT_EQ(Caller(other_door).ask("work\n"), "done\n");
  open_gate();
  for (Caller& caller : blocked) EXPECT_EQ(caller.hear(), "done\n");
}

TEST_F(NetServer, AStalledClientTimesOutBeforeAnIdleOne) {
  settings.stall_seconds = 1;
  start();
  Caller idle(path);
  EXPECT_EQ(Caller(path).ask("unfinished"), "closed");
  EXPECT_EQ(idle.ask("hello\n"), "hello\n");
}

TEST_F(NetServer, AnIdleClientTimesOut) {
  settings.idle_seconds = 1;
  start();
  EXPECT_EQ(Caller(path).hear(), "closed");
}

TEST_F(NetServer, AtTheConnectionLimitTheFullestDoorsSilentClientsMakeRoom) {
  settings.max_connections = 10;
  start();
  Caller bystander(other_door);
  EXPECT_EQ(bystander.ask("hello\n"), "hello\n");
  std::vector<Caller> stalled;
  while (stalled.size() < 25) stalled.emplace_back(path).say("unfinished");
  EXPECT_EQ(Caller(path).ask("hello\n"), "hello\n");
  EXPECT_EQ(stalled.front().hear(), "closed");
  EXPECT_EQ(bystander.ask("again\n"), "again\n");
}

TEST_F(NetServer, AtTheMemoryLimitHoardersGoAndSmallRequestsStay) {
  settings.max_buffer_mb = 1;
  start();
  Caller small(path);
  small.say("hel");
  EXPECT_EQ(Caller(path).ask(std::string(2 << 20, 'x')), "closed");
  EXPECT_EQ(small.ask("lo\n"), "hello\n");
}

TEST_F(NetServer, StoppingFinishesWhatIsInFlightAndClosesTheRest) {
  start();
  Caller idle(path);
  EXPECT_EQ(idle.ask("hello\n"), "hello\n");
  Caller talking(path);
  talking.say("hel");
  Caller working(path);
  working.say("work slowly\n");
  server->stop();
  stopping.get_future().wait();
  EXPECT_EQ(idle.hear(), "closed");
  EXPECT_EQ(talking.ask("lo\n"), "hello\n");
  open_gate();
  EXPECT_EQ(working.hear(), "done\n");
}

TEST_F(NetServer, StoppingDoesNotWaitForeverForAStalledClient) {
  settings.drain_seconds = 1;
  start();
  Caller stalled(path);
  stalled.say("unfinished");
  stop();
  EXPECT_EQ(stalled.hear(), "closed");
}

TEST_F(NetServer, ServesAnAdoptedSocketAndRunsPeriodicTasks) {
  File socket(::socket(AF_UNIX, SOCK_STREAM, 0));
  ASSERT_EQ(bind_unix(socket.descriptor(), path), 0);
  server.emplace(settings);
  const Server::Door door{"adopted",
                          [this](const Peer& peer) { return std::make_unique<Parrot>(peer, opened); }};
  EXPECT_THROW(server->adopt(door, socket.descriptor()), Error);
  ASSERT_EQ(::listen(socket.descriptor(), 1), 0);
  server->adopt(door, socket.release());
  server->every(1ms, [this, ticks = 0]() mutable {
    if (++ticks == 3) gate.set_value();
  });
  thread = std::thread([this] { server->run([] {}, [] {}); });
  EXPECT_EQ(Caller(path).ask("work slowly\n"), "done\n");
  stop();
  EXPECT_TRUE(fs::exists(path));
}

}  // namespace
}  // namespace junkd
