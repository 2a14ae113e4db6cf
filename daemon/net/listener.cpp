#include "daemon/net/listener.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "core/error.hpp"
#include "daemon/net/unix_socket.hpp"

namespace junkd {
namespace {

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
    if (::lchown(address.place.c_str(), static_cast<uid_t>(-1), found->gr_gid) != 0) {
      throw Error(Fault::not_permitted, fmt::format("cannot give it to the group '{}' ({}); add junkd's "
                                                    "account to that group",
                                                    access.group, std::strerror(errno)));
    }
  }
  if (::chmod(address.place.c_str(), access.mode) != 0) throw explain(errno, address);
}

// A name such as localhost may also stand for an address that this machine lacks, which is passed over.
std::vector<File> bind_inet(const Address& address) {
  const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(address.place.empty() ? nullptr : address.place.c_str(),
                                      std::to_string(address.port).c_str(), &hints, &first)) {
    throw Error(Fault::config, fmt::format("{}; give an IP address of this machine", ::gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, ::freeaddrinfo);

  std::vector<File> sockets;
  std::vector<std::string_view> tried;  // a hosts file may give one address twice
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    const std::string_view bytes(reinterpret_cast<const char*>(entry->ai_addr), entry->ai_addrlen);
    if (std::ranges::count(tried, bytes) != 0) continue;
    tried.push_back(bytes);

    File socket = new_socket(entry->ai_family);
    if (socket) {
      set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
      // On its own, [::] takes IPv4 clients too.
      if (entry->ai_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, first->ai_next ? 1 : 0);
    }
    if (socket && ::bind(socket.descriptor(), entry->ai_addr, entry->ai_addrlen) == 0) {
      sockets.push_back(std::move(socket));
    } else if (errno != EADDRNOTAVAIL && errno != EAFNOSUPPORT) {
      throw explain(errno, address);
    }
  }
  if (sockets.empty()) throw explain(EADDRNOTAVAIL, address);
  return sockets;
}

Peer identify(const File& socket, const sockaddr_storage& address) {
  if (address.ss_family == AF_UNIX) {
    ucred credentials{};
    socklen_t size = sizeof credentials;
    if (::getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) return {};
    return {.uid = credentials.uid};
  }
  std::array<char, INET6_ADDRSTRLEN> text{};
  const auto& ipv6 = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  if (address.ss_family == AF_INET) {
    ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in&>(address).sin_addr, text.data(), text.size());
  } else if (IN6_IS_ADDR_V4MAPPED(&ipv6)) {
    ::inet_ntop(AF_INET, &ipv6.s6_addr[12], text.data(), text.size());
  } else {
    ::inet_ntop(AF_INET6, &ipv6, text.data(), text.size());
  }
  return {.ip = text.data()};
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
                                     const Server::SocketAccess& access) try {
  std::vector<Listener> listeners;
  if (address.kind == Address::Kind::local) {
    remove_if_stale(address);
    File socket = new_socket(AF_UNIX);
    if (const int error = socket ? bind_unix(socket.descriptor(), address.place) : errno)
      throw explain(error, address);
    listeners.push_back(Listener(std::move(socket), address.place));
    grant(address, access);  // before listen(), so that nobody gets in under the umask's mode
  } else {
    for (File& socket : bind_inet(address)) listeners.push_back(Listener(std::move(socket)));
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
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  File socket(::accept4(socket_.descriptor(), reinterpret_cast<sockaddr*>(&address), &size,
                        SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) return {.error = errno};
  Peer peer = identify(socket, address);
  return {std::move(socket), std::move(peer)};
}

}  // namespace junkd
