#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <cstddef>
#include <cstdio>

namespace junkd::cli {

// A bar on standard error, if that is a terminal. It is wiped at the end.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) { show(0); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (visible_) std::fputs("\r\x1B[K", stderr);
  }

  void show(std::size_t done) const {
    constexpr std::size_t width = 40;
    if (!visible_ || total_ == 0) return;
    fmt::print(stderr, "\r[{:<{}}] {} of {} messages", std::string(done * width / total_, '#'), width, done,
               total_);
  }

 private:
  std::size_t total_;
  bool visible_ = ::isatty(STDERR_FILENO) == 1;
};

}  // namespace junkd::cli
