#include "daemon/net/unix_socket.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <optional>
#include <string>

#include "core/file.hpp"

namespace junkd {
namespace {

int call_with_address(int (*call)(int, const sockaddr*, socklen_t), int socket,
                      const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string name = path;
  std::optional<File> folder;
  if (name.size() >= sizeof address.sun_path && path.has_parent_path()) {
    folder.emplace(::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!*folder) return errno;
    name = "/proc/self/fd/" + std::to_string(folder->descriptor()) + "/" + path.filename().string();
  }
  if (name.size() >= sizeof address.sun_path) return ENAMETOOLONG;
  name.copy(address.sun_path, name.size());
  return call(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
}

}  // namespace

int connect_unix(int socket, const std::filesystem::path& path) {
  return call_with_address(::connect, socket, path);
}

int bind_unix(int socket, const std::filesystem::path& path) {
  return call_with_address(::bind, socket, path);
}

}  // namespace junkd
