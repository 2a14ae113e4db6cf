#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/learning/expiry.hpp"
#include "core/learning/ledger.hpp"
#include "core/model/decision.hpp"

namespace junkd {

// Makes every change to a Ledger and tells the Archive of each. Changes are in effect at once; they become
// final with commit(), or roll_back() takes them all back, as it must after a member has thrown.
// Not thread-safe.
class Learner {
 public:
  // Both must outlive the Learner.
  Learner(Ledger& ledger, Archive& archive);

  void set_rules(const Policy& policy, const SizeLimits& limits);

  // A moment after every change so far, however the clock moves. It also serves as a new batch's number.
  Time next_moment(Time now);

  // The same label again counts once, unless it is feedback and the message still needs correcting. The
  // other label replaces the lesson. A teaching older than the standing one changes nothing.
  LessonOutcome teach(const LessonKey& key, Teaching teaching, std::shared_ptr<const Features> features);

  // After the last of a batch of several lessons.
  void finish_batch(std::string_view scope);

  LessonOutcome forget(const LessonKey& key, Time at);

  // Takes back the teachings that `unwanted` picks. What they replaced stands again.
  void undo(const std::function<bool(const LessonKey&, const Teaching&)>& unwanted, Time at);

  // Sets a lesson to what another host made of it, or removes it.
  void mirror(const LessonKey& key, std::optional<Lesson> lesson, std::shared_ptr<const Features> features);

  // Brings the model toward its size limits by up to `most` lessons, and returns how many expired.
  std::size_t expire(std::size_t most);

  // Brings readiness and calibration up to date, rehearsing first if lessons that were taken back call for
  // it.
  void settle();

  // When feedback last came, even if it changed nothing.
  [[nodiscard]] std::optional<Time> last_feedback() const { return last_feedback_; }

  void commit();
  void roll_back();

 private:
  void note_times(const Lesson& lesson);
  [[nodiscard]] bool stands_already(const Lesson& standing, const Teaching& teaching,
                                    const Features& features);
  [[nodiscard]] bool is_fair_sample(const Lesson& lesson);
  void take_back(const Lesson& standing, const std::function<bool(const Teaching&)>& unwanted, Time at);
  void rehearse_if_lopsided(std::string_view scope);
  void rehearse(std::string_view scope);
  void replace(const Lesson& before, std::optional<Lesson> after, Time at);
  void make(Change change);

  Ledger& ledger_;
  Archive& archive_;
  Policy policy_;
  SizeLimits limits_;
  Time latest_;
  std::optional<Time> last_feedback_;
  std::int64_t founding_batch_ = 0;  // feedback that began before the model was ready
  std::set<std::string> rehearsals_due_;
  std::vector<Change> journal_;
};

}  // namespace junkd
