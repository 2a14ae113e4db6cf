#pragma once

#include <filesystem>

namespace junkd {

// connect(2) and bind(2) for a unix socket, also where the path is longer than sockaddr_un holds.
// Both return 0 or the errno.
[[nodiscard]] int connect_unix(int socket, const std::filesystem::path& path);
[[nodiscard]] int bind_unix(int socket, const std::filesystem::path& path);

}  // namespace junkd
