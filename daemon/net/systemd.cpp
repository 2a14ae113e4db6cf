#include "daemon/net/systemd.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <array>
#include <boost/asio/ip/tcp.hpp>
#include <cstdlib>
#include <cstring>
#include <span>
#include <system_error>

#include "core/error.hpp"

namespace junkd {
namespace {

Address address_of(int descriptor) {
  sockaddr_storage place{};
  socklen_t size = sizeof place;
  getsockname(descriptor, reinterpret_cast<sockaddr*>(&place), &size);
  if (place.ss_family == AF_UNIX)
    return {Address::Kind::local, reinterpret_cast<sockaddr_un&>(place).sun_path};

  boost::asio::ip::tcp::endpoint endpoint;
  std::memcpy(endpoint.data(), &place, endpoint.capacity());
  return {Address::Kind::inet, endpoint.address().to_string(), endpoint.port()};
}

}  // namespace

std::vector<InheritedSocket> inherited_sockets() {
  char** names = nullptr;
  const int count = sd_listen_fds_with_names(/*unset_environment=*/1, &names);
  if (count < 0) {
    throw Error(Fault::system,
                "cannot take over systemd's sockets: " + std::generic_category().message(-count));
  }

  std::vector<InheritedSocket> sockets;
  for (char* name : std::span(names, static_cast<std::size_t>(count))) {
    sockets.push_back({name, SD_LISTEN_FDS_START + static_cast<int>(sockets.size())});
    std::free(name);
  }
  std::free(static_cast<void*>(names));

  constexpr std::array<std::string_view, 4> doors = {"milter", "spamd", "http", "control"};
  for (auto& [name, descriptor, address] : sockets) {
    if (std::ranges::find(doors, name) == doors.end()) {
      throw Error(Fault::config,
                  fmt::format("systemd passed a socket named \"{}\": set FileDescriptorName= to "
                              "milter, spamd, http or control in its unit",
                              name));
    }
    if (sd_is_socket(descriptor, AF_UNSPEC, SOCK_STREAM, /*listening=*/1) <= 0) {
      throw Error(Fault::config,
                  fmt::format("systemd's {} socket does not listen: use ListenStream= and Accept=no", name));
    }
    address = address_of(descriptor);
  }
  return sockets;
}

void notify_supervisor(std::string_view state) {
  sd_notify(/*unset_environment=*/0, std::string(state).c_str());
}

std::optional<std::chrono::milliseconds> watchdog_period() {
  std::uint64_t limit = 0;
  if (sd_watchdog_enabled(/*unset_environment=*/0, &limit) <= 0) return std::nullopt;
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::microseconds(limit) / 3);
}

}  // namespace junkd
