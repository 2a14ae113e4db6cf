#include "core/learning/learner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/learning/rehearsal.hpp"
#include "core/learning/weighing.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_earlier_teachings = 4;

// Checking the order at each doubling of the smaller class keeps the cost of rehearsals in proportion.
bool is_milestone(const LessonBook::Shelf& shelf, Label label, std::size_t min_lessons) {
  constexpr std::size_t first_milestone = 4;
  const std::size_t count = shelf.lessons[label].size();
  return count <= shelf.lessons[opposite(label)].size() &&
         (count == min_lessons || (count >= first_milestone && std::has_single_bit(count)));
}

}  // namespace

Learner::Learner(Ledger& ledger, Archive& archive) : ledger_(ledger), archive_(archive) {
  for (const Lesson& lesson : ledger.book().all()) note_times(lesson);
}

void Learner::note_times(const Lesson& lesson) {
  latest_ = std::max(latest_, lesson.changed_at);
  if (!lesson.teaching.training)
    last_feedback_ = std::max(last_feedback_.value_or(Time{}), lesson.teaching.at);
}

void Learner::set_rules(const Policy& policy, const SizeLimits& limits) {
  policy_ = policy;
  limits_ = limits;
}

Time Learner::next_moment(Time now) { return latest_ = std::max(now, latest_ + 1us); }

LessonOutcome Learner::teach(const LessonKey& key, Teaching teaching,
                             std::shared_ptr<const Features> features) {
  Lesson lesson{.key = key,
                .min_hash = MinHash::of(*features),
                .sizes = sizes_of(*features),
                .teaching = std::move(teaching)};
  note_times(lesson);
  const Label label = lesson.teaching.label;
  const Lesson* standing = ledger_.book().find(key);
  if (standing != nullptr && stands_already(*standing, lesson.teaching, *features))
    return LessonOutcome::already_known;

  lesson.teaching.fair_sample = is_fair_sample(lesson);
  lesson.changed_at = next_moment(lesson.teaching.at);
  LessonOutcome outcome = LessonOutcome::learnt;
  if (standing != nullptr) {
    outcome = standing->teaching.label == label ? LessonOutcome::reinforced : LessonOutcome::relabelled;
    lesson.earlier = standing->earlier;
    lesson.earlier.push_back(standing->teaching);
    // The first stays, so that undoing all that followed it always finds it.
    if (lesson.earlier.size() > most_earlier_teachings) lesson.earlier.erase(lesson.earlier.begin() + 1);
    replace(*standing, std::nullopt, lesson.changed_at);
  }

  if (!lesson.teaching.for_site && !lesson.teaching.training)
    second_lesson(lesson, *features, ledger_, policy_);
  weigh_lesson(lesson, *features, ledger_, policy_);
  make({.after = lesson, .features = std::move(features), .at = lesson.changed_at});
  if (lesson.teaching.fair_sample &&
      is_milestone(ledger_.book().shelf(lesson.scope()), label, policy_.min_lessons)) {
    rehearse_if_lopsided(lesson.scope());
  }
  return outcome;
}

bool Learner::stands_already(const Lesson& standing, const Teaching& teaching, const Features& features) {
  if (teaching.at < standing.teaching.at) return true;
  if (teaching.label != standing.teaching.label || teaching.for_site != standing.teaching.for_site)
    return false;
  if (teaching.training || teaching.batch == founding_batch_) return true;
  ledger_.settle();
  const Verdict verdict =
      judge(features, ledger_.model().look_up(features, standing.scope(), policy_.min_lessons), policy_)
          .verdict;
  return verdict == Verdict::not_ready ||
         verdict == (teaching.label == Label::spam ? Verdict::spam : Verdict::ham);
}

// While junkd tags nothing, feedback cannot be a selection of its mistakes.
bool Learner::is_fair_sample(const Lesson& lesson) {
  if (lesson.teaching.training || lesson.teaching.batch == founding_batch_) return true;
  ledger_.settle();
  if (ledger_.model().basis(lesson.scope(), policy_.min_lessons).ready(policy_.min_lessons)) return false;
  founding_batch_ = lesson.teaching.batch;
  return true;
}

void Learner::finish_batch(std::string_view scope) { rehearse_if_lopsided(scope); }

void Learner::rehearse_if_lopsided(std::string_view scope) {
  const LessonBook::Shelf& shelf = ledger_.book().shelf(scope);
  if (!is_lopsided(shelf)) return;
  const Lesson& newest = *shelf.oldest_first().back();
  Lesson marked = newest;
  marked.teaching.rehearsed = true;
  replace(newest, std::move(marked), newest.changed_at);
  rehearse(scope);
}

void Learner::rehearse(std::string_view scope) {
  for (Lesson& lesson : junkd::rehearse(ledger_, scope, archive_, policy_)) {
    const Lesson& before = *ledger_.book().find(lesson.key);
    replace(before, std::move(lesson), before.changed_at);
  }
}

LessonOutcome Learner::forget(const LessonKey& key, Time at) {
  const Lesson* standing = ledger_.book().find(key);
  if (standing == nullptr || at < standing->teaching.at) return LessonOutcome::not_known;
  take_back(*standing, [](const Teaching&) { return true; }, at);
  return LessonOutcome::forgotten;
}

void Learner::undo(const std::function<bool(const LessonKey&, const Teaching&)>& unwanted, Time at) {
  const LessonBook::ByKey& lessons = ledger_.book().all();
  for (auto next = lessons.begin(); next != lessons.end();) {
    const Lesson& lesson = *next++;
    const auto picks = [&](const Teaching& teaching) { return unwanted(lesson.key, teaching); };
    if (picks(lesson.teaching) || std::ranges::any_of(lesson.earlier, picks)) take_back(lesson, picks, at);
  }
}

void Learner::take_back(const Lesson& standing, const std::function<bool(const Teaching&)>& unwanted,
                        Time at) {
  std::optional<Lesson> remaining = standing;
  remaining->changed_at = next_moment(at);
  std::erase_if(remaining->earlier, unwanted);
  if (unwanted(standing.teaching)) {
    if (standing.teaching.rehearsed) rehearsals_due_.emplace(standing.scope());
    if (remaining->earlier.empty()) {
      remaining.reset();
    } else {
      remaining->teaching = std::move(remaining->earlier.back());
      remaining->earlier.pop_back();
    }
  }
  replace(standing, std::move(remaining), latest_);
}

void Learner::mirror(const LessonKey& key, std::optional<Lesson> lesson,
                     std::shared_ptr<const Features> features) {
  const Lesson* standing = ledger_.book().find(key);
  if (standing != nullptr && lesson == *standing) return;
  if (standing != nullptr) replace(*standing, std::nullopt, standing->changed_at);
  if (!lesson) return;
  const Time at = lesson->changed_at;
  note_times(*lesson);
  make({.after = std::move(lesson), .features = std::move(features), .at = at});
}

std::size_t Learner::expire(std::size_t most) {
  while (const Lesson* lesson = next_to_slim(ledger_.book(), limits_)) {
    Lesson slim = *lesson;
    slim.features_kept = false;
    replace(*lesson, std::move(slim), lesson->changed_at);
  }
  std::size_t expired = 0;
  for (; expired < most; ++expired) {
    const Lesson* lesson = next_to_expire(ledger_, limits_);
    if (lesson == nullptr) break;
    // Dated just after the lesson, so that another host's newer teaching of the message outlives it.
    replace(*lesson, std::nullopt, lesson->changed_at + 1us);
  }
  return expired;
}

void Learner::settle() {
  for (const std::string& scope : std::exchange(rehearsals_due_, {})) rehearse(scope);
  ledger_.settle();
}

void Learner::replace(const Lesson& before, std::optional<Lesson> after, Time at) {
  Change change{.before = before, .after = std::move(after), .at = at};
  if (!change.count_changes().empty())
    change.features = std::make_shared<const Features>(archive_.features_of(before));
  make(std::move(change));
}

void Learner::make(Change change) {
  archive_.record(change);
  ledger_.apply(journal_.emplace_back(std::move(change)));
}

void Learner::commit() { journal_ = std::vector<Change>(); }

void Learner::roll_back() {
  for (; !journal_.empty(); journal_.pop_back()) {
    Change& change = journal_.back();
    std::swap(change.before, change.after);
    ledger_.apply(change);
  }
  rehearsals_due_.clear();
  ledger_.settle();
}

}  // namespace junkd
