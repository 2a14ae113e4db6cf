#include "core/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/ascii.hpp"

namespace junkd {

Error file_error(std::string_view doing, const std::filesystem::path& path) {
  const int number = errno;
  Fault fault = Fault::io;
  if (number == ENOENT || number == ENOTDIR || number == EISDIR) fault = Fault::no_input;
  if (number == EACCES || number == EPERM || number == EROFS) fault = Fault::not_permitted;
  return {fault, fmt::format("cannot {} {}: {}", doing, ascii::printable(path.native()),
                             std::generic_category().message(number))};
}

File::File(std::filesystem::path path, int flags, mode_t mode)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, mode)), path_(std::move(path)) {
  if (descriptor_ < 0) throw file_error("open", path_);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t File::read(std::string& bytes, std::size_t most) const {
  std::array<char, 65'536> piece;
  std::size_t total = 0;
  while (total < most) {
    const ssize_t got = ::read(descriptor_, piece.data(), std::min(piece.size(), most - total));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw file_error("read", path_);
    if (got == 0) break;
    bytes.append(piece.data(), static_cast<std::size_t>(got));
    total += static_cast<std::size_t>(got);
  }
  return total;
}

void File::seek(std::size_t offset) const {
  if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) throw file_error("seek in", path_);
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw file_error("write to", path_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void File::sync() const {
  if (::fsync(descriptor_) != 0) throw file_error("sync", path_);
}

std::string read_text_file(const std::filesystem::path& path, std::size_t largest) {
  std::string text;
  if (File(path, O_RDONLY).read(text, largest + 1) > largest) {
    throw Error(Fault::bad_data,
                fmt::format("{} is over the limit of {} MiB", path.native(), largest >> 20U));
  }
  if (text.find('\0') != std::string::npos) {
    throw Error(Fault::bad_data,
                fmt::format("{} is UTF-16 or not text at all: save it as UTF-8", path.native()));
  }
  return text;
}

void rename_durably(const File& from, const std::filesystem::path& to) {
  from.sync();
  if (std::rename(from.path().c_str(), to.c_str()) != 0) throw file_error("replace", to);
  const std::filesystem::path folder = std::filesystem::absolute(to).parent_path();
  if (::faccessat(AT_FDCWD, folder.c_str(), R_OK, AT_EACCESS) == 0) {
    File(folder, O_RDONLY).sync();
  } else {
    from.sync();  // a drop box cannot be opened; journalling file systems commit the new name with the file
  }
}

}  // namespace junkd
