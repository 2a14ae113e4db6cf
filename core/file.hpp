#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.hpp"

namespace junkd {

// "cannot DOING PATH: the text of errno", with the Fault that fits errno.
Error file_error(std::string_view doing, const std::filesystem::path& path);

// Owns an open file, folder or socket. Members throw file_error().
class File {
 public:
  File(std::filesystem::path path, int flags, mode_t mode = 0600);
  // These take over what a system call returned. If that failed, the File is false.
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(int descriptor, std::filesystem::path name) : descriptor_(descriptor), path_(std::move(name)) {}
  File(File&& other) noexcept : descriptor_(other.release()), path_(std::move(other.path_)) {}
  File& operator=(File&&) = delete;
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  // Gives the descriptor up without closing it.
  int release() { return std::exchange(descriptor_, -1); }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Appends up to `most` bytes to `bytes` and says how many; fewer only at the end of the file.
  std::size_t read(std::string& bytes, std::size_t most) const;
  void seek(std::size_t offset) const;
  void write(std::string_view bytes) const;
  void sync() const;

 private:
  int descriptor_;
  std::filesystem::path path_;
};

// A file of text. Throws Error if it is over `largest` bytes or holds a NUL, as UTF-16 does.
std::string read_text_file(const std::filesystem::path& path, std::size_t largest);

// Moves a file into place so that its content and its name survive a power cut.
void rename_durably(const File& from, const std::filesystem::path& to);

}  // namespace junkd
