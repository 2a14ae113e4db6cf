#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "core/mail/limits.hpp"
#include "core/mail/report_wrapper.hpp"

namespace junkd {

struct FetchedMessage {
  std::string lesson;  // what junkd reads of it, which may lack the headers that delivery added
  std::string start;   // as it is stored, and so with those
};

// Collects one from pieces that are split anywhere.
class FetchBuffer {
 public:
  void append(std::string_view bytes) {
    start_ += bytes.substr(0, largest_start - start_.size());
    lesson_.append(bytes);
  }
  [[nodiscard]] FetchedMessage take() && { return {std::move(lesson_).take(), std::move(start_)}; }

 private:
  static constexpr std::size_t largest_start = 256 * limits::kib;

  std::string start_;
  LessonBuffer lesson_;
};

}  // namespace junkd
