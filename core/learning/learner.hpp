#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/learning/expiry.hpp"
#include "core/learning/ledger.hpp"
#include "core/model/decision.hpp"

namespace junkd {

// Makes every change to a Ledger's lessons and tells the Archive of each. Changes are in effect at once; they
// become final with commit(), or roll_back() takes them all back, as it must after a member has thrown.
// Not thread-safe.
class Learner {
 public:
  // Both must outlive the Learner.
  Learner(Ledger& ledger, Archive& archive);

  void set_rules(const Policy& policy, const SizeLimits& limits);

  // `now`, or just after the last change that was seen if that is no more than a minute ahead: further ahead,
  // a clock was wrong. It also serves as a new batch's number.
  Time next_moment(Time now);

  // The same label again counts once, unless it is feedback and the verdict is still wrong. The other label
  // replaces the lesson. Training yields to feedback, what is inferred to whatever a person said, and any
  // teaching to a later one. Other lessons retire if this one needs their room.
  LessonOutcome teach(const LessonKey& key, Teaching teaching, std::shared_ptr<const Features> features);

  // What teach() would answer. `verdict` is the present one, which only feedback asks for.
  [[nodiscard]] LessonOutcome foresee(const LessonKey& key, const Teaching& teaching,
                                      Verdict verdict = Verdict::not_ready) const;

  LessonOutcome forget(const LessonKey& key, Time at);

  // Takes back the teachings that `unwanted` picks. What they replaced or pushed out stands again.
  void undo(const std::function<bool(const LessonKey&, const Teaching&)>& unwanted, Time at);

  // Sets a lesson to what another host made of it, or removes it.
  void mirror(const LessonKey& key, std::optional<Lesson> lesson, std::shared_ptr<const Features> features,
              Time changed_at);

  // Brings the model toward its limits, as when they have been lowered, and says whether more than `most`
  // changes were needed.
  bool shrink(std::size_t most, Time now) { return make_room({}, {.at = now}, most); }

  [[nodiscard]] Judgement judge(const Features& features, std::string_view user) const;

  [[nodiscard]] std::size_t expired() const { return expired_; }  // since the last commit

  void commit();
  void roll_back();

 private:
  void note_change(Time at, Time now);
  void take_back(const Lesson& lesson, const std::function<bool(const Teaching&)>& unwanted, Time at);
  bool make_room(std::string_view teacher, Retirement cause, std::size_t most);
  void retire(const Lesson& lesson, const Retirement& retirement);
  void discard(const Lesson& lesson, bool expired);
  void replace(const Lesson& before, std::optional<Lesson> after, Time at);
  void make(Change change);

  Ledger& ledger_;
  Archive& archive_;
  Policy policy_;
  SizeLimits limits_;
  Time latest_;
  std::size_t expired_ = 0;
  std::vector<Change> journal_;
};

}  // namespace junkd
