#include "daemon/doors/control/daemon_link.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "daemon/doors/control/protocol.hpp"
#include "daemon/net/unix_socket.hpp"
#include "storage/as_owner.hpp"

namespace junkd {
namespace {

constexpr std::chrono::seconds connect_patience{5};

void set_patience(const File& connection, std::chrono::seconds patience) {
  const timeval limit{patience.count(), 0};
  ::setsockopt(connection.descriptor(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  ::setsockopt(connection.descriptor(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

// Unlike File::write(), a daemon that has gone raises no SIGPIPE.
bool send_all(const File& connection, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(connection.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

std::optional<std::string> receive_frame(const File& connection) {
  std::string length;
  std::string content;
  try {
    if (connection.read(length, control::length_size) < control::length_size) return std::nullopt;
    const auto size = codec::Decoder(length).next<std::uint32_t>();
    if (connection.read(content, size) < size) return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
  return content;
}

}  // namespace

Error no_daemon(const std::filesystem::path& socket) {
  return {Fault::unavailable,
          fmt::format("no junkd daemon listens at {}: start 'junkd serve', or name its --state",
                      socket.native())};
}

std::optional<File> DaemonLink::open() const {
  File connection(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), socket_);
  if (connection.descriptor() < 0) throw file_error("connect to", socket_);
  set_patience(connection, connect_patience);
  const AsOwner as_owner(socket_.parent_path());
  errno = connect_unix(connection.descriptor(), socket_);
  if (errno == 0) return connection;
  if (errno == ENOENT || errno == ECONNREFUSED || errno == ENOTDIR) return std::nullopt;
  throw file_error("connect to", socket_);
}

bool DaemonLink::connect() {
  std::optional<File> connection = open();
  if (connection) keep(std::move(*connection));
  return connection.has_value();
}

void DaemonLink::keep(File connection) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
}

std::optional<File> DaemonLink::take_idle() {
  const std::lock_guard lock(mutex_);
  while (!idle_.empty()) {
    File connection = std::move(idle_.back());
    idle_.pop_back();
    // The daemon never speaks first, so one that is readable has been closed.
    pollfd watched{connection.descriptor(), POLLIN, 0};
    if (::poll(&watched, 1, 0) == 0) return connection;
  }
  return open();
}

std::string DaemonLink::ask(const std::string& frame, std::chrono::seconds patience) {
  std::optional<File> connection = take_idle();
  if (!connection) throw no_daemon(socket_);
  set_patience(*connection, patience);
  std::optional<std::string> reply = send_all(*connection, frame) ? receive_frame(*connection) : std::nullopt;
  if (!reply) {
    throw Error(Fault::unavailable,
                fmt::format("the daemon at {} went away, or did not answer within {} seconds",
                            socket_.native(), patience.count()));
  }
  keep(std::move(*connection));
  return std::move(*reply);
}

}  // namespace junkd
