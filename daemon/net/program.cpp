#include "daemon/net/program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "core/ascii.hpp"
#include "core/mail/text_search.hpp"
#include "core/text_file.hpp"

namespace junkd {
namespace {

constexpr std::size_t longest_complaint = 600;

File file_in_memory() {
  File file(::memfd_create("program", MFD_CLOEXEC), "a file in memory");
  if (!file) throw file_error("make", file.path());
  return file;
}

}  // namespace

std::optional<std::string> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  const std::string folders = fmt::format("{}:/usr/local/sbin:/usr/sbin:/usr/bin", path ? path : "");
  for (std::string_view rest = folders; !rest.empty();) {
    std::string program = fmt::format("{}/{}", take_next(rest, [](char c) { return c != ':'; }), name);
    if (::access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

// Its input and its complaints are files, so that only one pipe can fill up.
Program::Program(const std::string& path, std::vector<std::string> arguments, std::string_view input)
    : complaints_(file_in_memory()) {
  arguments.insert(arguments.begin(), path);
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });

  const File given = file_in_memory();
  given.write(input);
  given.seek(0);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw file_error("run", path);
  output_.emplace(ends[0], path);
  const File its_end(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, given.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, its_end.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, complaints_.descriptor(), STDERR_FILENO);
  const int failure = ::posix_spawn(&child_, path.c_str(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) throw file_error("run", path);
}

Program::~Program() {
  if (!output_) return;
  ::kill(child_, SIGTERM);
  wait();
}

int Program::wait() {
  output_.reset();
  int status = -1;
  while (::waitpid(child_, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::optional<std::string> Program::finish() {
  const int status = wait();
  if (status == 0) return std::nullopt;
  if (std::string text = complaint(); !text.empty()) return text;
  return WIFEXITED(status) ? fmt::format("exit code {}", WEXITSTATUS(status))
                           : fmt::format("signal {}", WTERMSIG(status));
}

std::string Program::complaint() const {
  std::string text;
  complaints_.seek(0);
  complaints_.read(text, longest_complaint);
  auto lines = lines_of(text);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return ascii::printable(fmt::to_string(fmt::join(lines, "; ")));
}

}  // namespace junkd
