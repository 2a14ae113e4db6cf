#pragma once

#include "daemon/doors/http/activity.hpp"
#include "daemon/doors/http/feedback_marks.hpp"
#include "daemon/doors/http/history.hpp"
#include "daemon/service/service.hpp"

namespace junkd::http {

// All that the console knows beyond what the Service can be asked: it lasts until the daemon stops.
class Watcher final : public ServiceObserver {
 public:
  explicit Watcher(const Service& service);

  void scanned(std::string_view message, const Envelope& envelope, const Judgement& judgement,
               std::chrono::nanoseconds took) override;
  void taught(const TeachRequest& request, const TeachReport& report) override;

  [[nodiscard]] const Activity& activity() const { return activity_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] const FeedbackMarks& marks() const { return marks_; }

 private:
  const Service& service_;
  Activity activity_;
  History history_;
  FeedbackMarks marks_;
};

}  // namespace junkd::http
