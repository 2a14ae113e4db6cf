#include "daemon/net/listener.hpp"

#include <fcntl.h>
#include <grp.h>
#include <netinet/tcp.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <cerrno>
#include <cstring>
#include <set>

#include "core/error.hpp"
#include "daemon/net/socket_group.hpp"
#include "daemon/net/unix_socket.hpp"

namespace junkd {
namespace {

namespace ip = boost::asio::ip;
using Endpoint = ip::tcp::endpoint;

constexpr int backlog = 65535;  // the kernel lowers it to net.core.somaxconn

File new_socket(int family) { return File(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)); }

void set_option(const File& socket, int level, int option, int value) {
  ::setsockopt(socket.descriptor(), level, option, &value, sizeof value);
}

Error explain(int error, const Address& address) {
  const bool local = address.kind == Address::Kind::local;
  const auto with_cure = [&](Fault fault, std::string_view cure) {
    return Error(fault, fmt::format("{}; {}", std::strerror(error), cure));
  };
  switch (error) {
    case EADDRINUSE:
      return with_cure(Fault::unavailable, "stop the program that listens there, or choose another address");
    case EADDRNOTAVAIL:
      return with_cure(Fault::config, "choose an address of this machine");
    case ENOENT:
      return with_cure(Fault::cannot_create, "make its folder first");
    case EROFS:
      return with_cure(Fault::cannot_create,
                       "choose a path in /run/junkd, or add its folder to the service's ReadWritePaths=");
    case EACCES:
      return with_cure(Fault::not_permitted,
                       local ? "let junkd's account write to its folder"
                             : "a port below 1024 needs CAP_NET_BIND_SERVICE or socket activation");
    default:
      return {Fault::system, std::strerror(error)};
  }
}

void remove_if_stale(const Address& address) {
  struct stat file{};
  if (::lstat(address.place.c_str(), &file) != 0) return;
  if (!S_ISSOCK(file.st_mode)) {
    throw Error(Fault::cannot_create, "a file that is no socket is there; move it, or choose another path");
  }
  const int answer = connect_unix(new_socket(AF_UNIX).descriptor(), address.place);
  if (answer == 0 || answer == EAGAIN) throw explain(EADDRINUSE, address);
  if (answer != ECONNREFUSED) throw explain(answer, address);
  if (::unlink(address.place.c_str()) != 0) throw explain(errno, address);
}

void grant(const Address& address, const Server::SocketAccess& access) {
  if (!access.group.empty()) {
    const group* const found = ::getgrnam(access.group.c_str());
    if (found == nullptr) {
      throw Error(Fault::config, fmt::format("there is no group '{}'; correct socket_group", access.group));
    }
    if (const int error = open_to_group(address.place, found->gr_gid)) {
      throw Error(Fault::not_permitted, fmt::format("cannot open it to the group '{}' ({}); add junkd's "
                                                    "account to that group",
                                                    access.group, std::strerror(error)));
    }
  }
  if (::chmod(address.place.c_str(), access.mode) != 0) throw explain(errno, address);
}

// A name may fail only because the network is not up yet, so that is no fault of the settings.
std::set<Endpoint> resolve(const Address& address) {
  boost::asio::io_context context;
  boost::system::error_code error;
  const auto found = ip::tcp::resolver(context).resolve(address.place, std::to_string(address.port),
                                                        ip::tcp::resolver::numeric_service, error);
  if (error) throw Error(Fault::unavailable, error.message() + "; give an IP address of this machine");
  return {found.begin(), found.end()};
}

// Whether `held` already takes the clients of `wanted`.
bool covers(const Address& held, const Endpoint& wanted) {
  if (held.kind != Address::Kind::inet || held.port != wanted.port()) return false;
  const ip::address host = ip::make_address(held.place);
  return host == wanted.address() || (host.is_unspecified() && (host.is_v6() || wanted.address().is_v4()));
}

// Returns 0 or the errno.
int bind_inet(const File& socket, const Endpoint& endpoint) {
  const auto bind = [&] { return ::bind(socket.descriptor(), endpoint.data(), endpoint.size()) == 0; };
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (endpoint.address().is_v6()) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);  // [::] takes IPv4 too
  if (bind()) return 0;
  if (errno != EADDRNOTAVAIL) return errno;
  // At boot, and on the waiting half of a failover pair, the address comes later.
  set_option(socket, IPPROTO_IP, IP_FREEBIND, 1);
  if (!bind()) return errno;
  spdlog::warn("{} is not an address of this machine; clients can connect there once it is",
               endpoint.address().to_string());
  return 0;
}

// A name such as localhost may also stand for an IPv6 address where there is no IPv6, which is passed over.
std::vector<File> bind_all(const Address& address, std::span<const Address> held) {
  std::set<Endpoint> wanted = resolve(address);
  const std::size_t covered = std::erase_if(wanted, [&](const Endpoint& endpoint) {
    return std::ranges::any_of(held, [&](const Address& other) { return covers(other, endpoint); });
  });
  std::vector<File> sockets;
  for (const Endpoint& endpoint : wanted) {
    File socket = new_socket(endpoint.protocol().family());
    if (const int error = socket ? bind_inet(socket, endpoint) : errno; error == 0) {
      sockets.push_back(std::move(socket));
    } else if (error != EADDRNOTAVAIL && error != EAFNOSUPPORT) {
      throw explain(error, address);
    }
  }
  if (sockets.empty() && covered == 0) throw explain(EADDRNOTAVAIL, address);
  return sockets;
}

Peer identify(const File& socket, const Endpoint& other_end) {
  if (other_end.data()->sa_family == AF_UNIX) {
    ucred credentials{};
    socklen_t size = sizeof credentials;
    if (::getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) return {};
    return {.uid = credentials.uid};
  }
  if (other_end.address().is_v4()) return {.ip = other_end.address().to_string()};
  const ip::address_v6 host(other_end.address().to_v6().to_bytes());  // without its scope
  if (host.is_v4_mapped()) return {.ip = ip::make_address_v4(ip::v4_mapped, host).to_string()};
  return {.ip = host.to_string()};
}

}  // namespace

Listener::Listener(File socket, std::filesystem::path file)
    : socket_(std::move(socket)), file_(std::move(file)) {
  set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);  // accepted sockets inherit it; a unix socket refuses it
}

Listener::~Listener() {
  if (socket_ && !file_.empty()) ::unlink(file_.c_str());
}

std::vector<Listener> Listener::open(std::string_view door, const Address& address,
                                     const Server::SocketAccess& access, std::span<const Address> held) try {
  std::vector<Listener> listeners;
  if (std::ranges::count(held, address) != 0) return listeners;
  if (address.kind == Address::Kind::local) {
    remove_if_stale(address);
    File socket = new_socket(AF_UNIX);
    if (const int error = socket ? bind_unix(socket.descriptor(), address.place) : errno)
      throw explain(error, address);
    listeners.push_back(Listener(std::move(socket), address.place));
    grant(address, access);  // before listen(), so that nobody gets in under the umask's mode
  } else {
    for (File& socket : bind_all(address, held)) listeners.push_back(Listener(std::move(socket)));
  }
  for (const Listener& listener : listeners) {
    if (::listen(listener.descriptor(), backlog) != 0) throw explain(errno, address);
  }
  return listeners;
} catch (const Error& error) {
  throw Error(error.fault(), fmt::format("{} cannot listen on {}: {}", door, address.text(), error.what()));
}

Listener Listener::adopt(std::string_view door, int descriptor) {
  int listening = 0;
  socklen_t size = sizeof listening;
  if (::getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) != 0 || listening == 0) {
    throw Error(Fault::config, fmt::format("the descriptor passed for {} is no listening socket; the socket "
                                           "unit needs ListenStream= and Accept=no",
                                           door));
  }
  ::fcntl(descriptor, F_SETFL, ::fcntl(descriptor, F_GETFL) | O_NONBLOCK);
  ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return Listener(File(descriptor));
}

Listener::Accepted Listener::accept() const {
  Endpoint other_end;  // of a unix socket's address only the family is needed
  auto size = static_cast<socklen_t>(other_end.capacity());
  File socket(::accept4(socket_.descriptor(), other_end.data(), &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) return {.error = errno};
  Peer peer = identify(socket, other_end);
  return {std::move(socket), std::move(peer)};
}

}  // namespace junkd
