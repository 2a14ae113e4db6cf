#include "daemon/cli/standard_streams.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/error.hpp"

namespace junkd {

std::string_view read_input() {
  static std::array<char, 64 << 10> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(STDIN_FILENO, buffer.data(), buffer.size()));
  if (count < 0)
    throw Error(Fault::try_again, std::string("cannot read standard input: ") + std::strerror(errno));
  return {buffer.data(), static_cast<std::size_t>(count)};
}

void write_output(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(STDOUT_FILENO, bytes.data(), bytes.size()));
    if (count < 0) {
      throw Error(Fault::try_again, std::string("cannot write standard output: ") + std::strerror(errno));
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

}  // namespace junkd
