#pragma once

#include <chrono>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"

namespace junkd {

// Blocking connections to a daemon's control socket, one for each thread that is asking.
class DaemonLink {
 public:
  explicit DaemonLink(std::filesystem::path socket) : socket_(std::move(socket)) {}

  // False if no daemon listens. Throws Error if one may, but cannot be reached.
  bool connect();

  // Sends a frame and returns the content of the reply. Throws Error (unavailable).
  std::string ask(const std::string& frame, std::chrono::seconds patience);

 private:
  [[nodiscard]] std::optional<File> open() const;
  std::optional<File> take_idle();
  void keep(File connection);

  const std::filesystem::path socket_;
  std::mutex mutex_;
  std::vector<File> idle_;
};

// "no daemon listens at SOCKET", with the cure.
Error no_daemon(const std::filesystem::path& socket);

}  // namespace junkd
