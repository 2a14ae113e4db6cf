#include "daemon/service/waiting.hpp"

#include <condition_variable>
#include <future>
#include <mutex>

namespace junkd {

std::vector<TeachReport> teach_and_wait(Service& service, std::vector<TeachRequest> requests) {
  std::vector<std::future<TeachReport>> pending;
  for (TeachRequest& request : requests) {
    const auto promise = std::make_shared<std::promise<TeachReport>>();
    pending.push_back(promise->get_future());
    service.teach(std::move(request),
                  [promise](TeachReport report) { promise->set_value(std::move(report)); });
  }
  std::vector<TeachReport> reports;
  reports.reserve(pending.size());
  for (auto& report : pending) reports.push_back(report.get());
  return reports;
}

void rest(std::chrono::nanoseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

}  // namespace junkd
