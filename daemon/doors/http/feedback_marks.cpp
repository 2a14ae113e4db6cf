#include "daemon/doors/http/feedback_marks.hpp"

namespace junkd::http {

void FeedbackMarks::note(const TeachRequest& request, const TeachReport& report, std::size_t capacity) {
  using enum TeachReport::Outcome;
  if (request.training || report.failure) return;
  for (std::size_t i = 0; i < report.items.size(); ++i) {
    if (report.items[i].outcome == already_known || report.items[i].outcome == not_known) continue;
    const std::optional<Label> label = request.items[i].label;
    const MessageId id = reader_.identify(request.items[i].message);

    const std::scoped_lock lock(mutex_);
    erase(id);
    if (!label) continue;
    marks_[id] = {{*label, request.user, report.batch, request.given_at.value_or(time_now())}, next_number_};
    oldest_first_[next_number_++] = id;
    while (marks_.size() > capacity) erase(oldest_first_.begin()->second);
  }
}

std::optional<FeedbackMarks::Mark> FeedbackMarks::find(std::string_view message) const {
  const MessageId id = reader_.identify(message);
  const std::scoped_lock lock(mutex_);
  const auto found = marks_.find(id);
  return found == marks_.end() ? std::nullopt : std::optional(found->second.mark);
}

void FeedbackMarks::erase(const MessageId& id) {
  if (const auto node = marks_.extract(id)) oldest_first_.erase(node.mapped().number);
}

}  // namespace junkd::http
