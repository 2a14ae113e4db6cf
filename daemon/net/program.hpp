#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"

namespace junkd {

// Looks in PATH and the sbin folders.
std::optional<std::string> find_program(const std::string& name);

// Another program, started without a shell. Members throw Error. If it is not finished, it is told to stop.
class Program {
 public:
  Program(const std::string& path, std::vector<std::string> arguments, std::string_view input = {});
  ~Program();

  [[nodiscard]] const File& output() const { return *output_; }

  // Stops reading and waits for its end. Nothing if it succeeded, or else its complaint or how it ended.
  std::optional<std::string> finish();

  // Once it is finished: the start of its standard error, on one printable line.
  [[nodiscard]] std::string complaint() const;

 private:
  int wait();

  File complaints_;
  std::optional<File> output_;
  pid_t child_ = 0;
};

}  // namespace junkd
