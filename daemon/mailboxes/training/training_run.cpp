#include "daemon/mailboxes/training/training_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace junkd {
namespace {

// Each request is one transaction, during which feedback waits.
constexpr std::size_t messages_per_request = 1024;
constexpr std::size_t bytes_per_request = 8U << 20U;

}  // namespace

TrainingRun::TrainingRun(Teacher teacher, TeachRequest pattern)
    : teacher_(std::move(teacher)), pattern_(std::move(pattern)) {
  pattern_.training = true;
  totals_.dry_run = pattern_.dry_run;
}

void TrainingRun::add(std::string name, TeachRequest::Item item, const std::string& folder) {
  // A full request waits until now, since only a further message shows that it is not the last.
  if (unsent_.size() >= messages_per_request || unsent_bytes_ >= bytes_per_request) send(true);
  added_.push_back({std::move(name), item.label, &totals_.learnt_by_folder[folder]});
  unsent_bytes_ += item.message.size();
  unsent_.push_back(std::move(item));
}

TrainingTotals TrainingRun::finish() {
  if (!unsent_.empty()) send(false);
  await_reply();
  return std::move(totals_);
}

void TrainingRun::send(bool more_follows) {
  await_reply();
  TeachRequest request = pattern_;
  request.items = std::exchange(unsent_, {});
  request.batch = totals_.batch.value_or(0);
  request.more_follows = more_follows;
  unsent_bytes_ = 0;
  reply_ = std::async(std::launch::async, [this, sent = std::move(request)] { return teacher_(sent); });
}

void TrainingRun::await_reply() {
  if (!reply_.valid()) return;
  TeachReport reply;
  try {
    reply = reply_.get();
  } catch (const Error& error) {
    if (answered_ == 0 || pattern_.dry_run) throw;
    throw Error(error.fault(),
                fmt::format("{}; the first {} messages are learnt, and it is safe to run this again",
                            error.what(), answered_));
  }
  if (!pattern_.dry_run) totals_.batch = reply.batch;
  totals_.expired += reply.expired;
  for (const TeachReport::Item& item : reply.items) {
    Added& added = added_.at(answered_++);
    added.message = item.message;
    if (!added.label) continue;
    if (item.outcome == LessonOutcome::already_known ||
        (pattern_.dry_run && !previewed_.insert(item.message).second)) {
      ++totals_.known;
      continue;
    }
    ++totals_.learnt[*added.label];
    ++(*added.in_folder)[*added.label];
    if (item.outcome == LessonOutcome::relabelled) ++totals_.relabelled;
  }
  if (!reply.suspects.empty()) name_suspects(reply.suspects);
}

// A suspect from an earlier run has no path, and one with several copies has each of theirs.
void TrainingRun::name_suspects(const std::vector<Suspect>& suspects) {
  std::map<MessageId, const Suspect*> by_message;
  for (const Suspect& suspect : suspects) by_message[suspect.message] = &suspect;
  for (const Added& added : added_) {
    const auto found = by_message.find(added.message);
    if (found != by_message.end() && found->second->label == added.label)
      totals_.suspects.push_back({added.name, found->second->label, found->second->posterior});
  }
  std::ranges::sort(totals_.suspects, {}, [](const TrainingTotals::NamedSuspect& suspect) {
    const double belief = suspect.label == Label::spam ? suspect.posterior : 1 - suspect.posterior;
    return std::pair(belief, std::string_view(suspect.path));
  });
}

}  // namespace junkd
