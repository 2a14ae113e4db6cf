#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "core/features/feature_reader.hpp"
#include "daemon/service/reports.hpp"

namespace junkd::http {

// Remembers the latest feedback on each message, through whatever door it came, so that recent mail can show
// what has been taught already. Any thread may call it.
class FeedbackMarks {
 public:
  struct Mark {
    Label label = Label::ham;
    std::string user;
    std::int64_t batch = 0;  // an undo does not pass by here: the mark holds only while this batch stands
    Time noted;
  };

  explicit FeedbackMarks(FeatureReader::Options options) : reader_(std::move(options)) {}

  // Drops the oldest marks past `capacity`.
  void note(const TeachRequest& request, const TeachReport& report, std::size_t capacity);

  [[nodiscard]] std::optional<Mark> find(std::string_view message) const;

 private:
  struct Numbered {
    Mark mark;
    std::uint64_t number = 0;
  };

  void erase(const MessageId& id);

  FeatureReader reader_;
  mutable std::mutex mutex_;
  std::map<MessageId, Numbered> marks_;
  std::map<std::uint64_t, MessageId> oldest_first_;
  std::uint64_t next_number_ = 0;
};

}  // namespace junkd::http
