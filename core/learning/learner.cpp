#include "core/learning/learner.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace junkd {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_earlier_teachings = 4;
constexpr std::size_t feedback_per_refit = 32;
constexpr auto largest_clock_skew = 1min;

// An earlier teaching without features of its own has those of the next one, so it inherits them.
void drop_earlier(std::vector<EarlierTeaching>& earlier, std::size_t position) {
  if (position > 0 && !earlier[position - 1].features)
    earlier[position - 1].features = std::move(earlier[position].features);
  earlier.erase(earlier.begin() + static_cast<std::ptrdiff_t>(position));
}

// Only a refit sees that two people have reported the same mail.
bool seconds_a_report(const Lesson& lesson, const LessonBook& book) {
  return std::ranges::any_of(book.shelves(), [&](const auto& shelf) {
    return !shelf.first.empty() && std::ranges::any_of(shelf.second.spam, [&](const Lesson* other) {
      return other->min_hash.likeness(lesson.min_hash) > 0 && other->key.voice() != lesson.key.voice();
    });
  });
}

// Where the mailboxes of two users disagree about a message, it is good.
bool yields(const Teaching& teaching, const Teaching& known) {
  if (!teaching.is_inferred()) return teaching.training && !known.training;
  return !known.is_inferred() ||
         (known.label == Label::ham && voice_of(known.witness) != voice_of(teaching.witness));
}

bool witness_denies(const Teaching& teaching, const MessageId& message, const LessonBook& book) {
  const Lesson* own = teaching.is_inferred() ? book.find({teaching.witness, message}) : nullptr;
  return own != nullptr && own->stands() && !own->teaching.is_inferred() &&
         own->teaching.label != teaching.label;
}

}  // namespace

Learner::Learner(Ledger& ledger, Archive& archive) : ledger_(ledger), archive_(archive) {
  const Time now = time_now();
  for (const Lesson& lesson : ledger.book().all()) note_change(lesson.changed_at, now);
}

void Learner::note_change(Time at, Time now) {
  if (at <= now + largest_clock_skew) latest_ = std::max(latest_, at);
}

void Learner::set_rules(const Policy& policy, const SizeLimits& limits) {
  policy_ = policy;
  limits_ = limits;
}

Time Learner::next_moment(Time now) {
  return latest_ = latest_ > now + largest_clock_skew ? now : std::max(now, latest_ + 1us);
}

Judgement Learner::judge(const Features& features, std::string_view user) const {
  return junkd::judge(features, ledger_.model().look_up(features, user, policy_.min_lessons), policy_);
}

LessonOutcome Learner::foresee(const LessonKey& key, const Teaching& teaching, Verdict verdict) const {
  if (witness_denies(teaching, key.message, ledger_.book())) return LessonOutcome::already_known;
  const Lesson* lesson = ledger_.book().find(key);
  if (lesson == nullptr || !lesson->stands()) return LessonOutcome::learnt;
  const Teaching& known = lesson->teaching;
  // A person's word takes the place of what was only inferred, so that it outlasts an undo of that.
  if (known.is_inferred() && !teaching.is_inferred())
    return teaching.label == known.label ? LessonOutcome::learnt : LessonOutcome::relabelled;
  if (yields(teaching, known) || (teaching.at < known.at && known.at <= latest_))
    return LessonOutcome::already_known;
  if (teaching.label != known.label) return LessonOutcome::relabelled;
  const bool satisfied =
      verdict == Verdict::not_ready || verdict == (known.label == Label::spam ? Verdict::spam : Verdict::ham);
  return satisfied ? LessonOutcome::already_known : LessonOutcome::reinforced;
}

LessonOutcome Learner::teach(const LessonKey& key, Teaching teaching,
                             std::shared_ptr<const Features> features) {
  const Label label = teaching.label;
  const Verdict verdict = teaching.training ? Verdict::not_ready : judge(*features, key.user).verdict;
  const LessonOutcome outcome = foresee(key, teaching, verdict);
  if (outcome == LessonOutcome::already_known) return outcome;
  const Lesson* known = ledger_.book().find(key);

  // While junkd tags nothing, feedback cannot be a selection of its mistakes.
  teaching.fair_sample = verdict == Verdict::not_ready;
  teaching.overturned = !teaching.fair_sample && (verdict == Verdict::spam) != (label == Label::spam);
  const Retirement cause{.batch = teaching.batch, .at = latest_ = std::max(latest_, teaching.at)};
  Lesson lesson{.key = key, .changed_at = latest_, .teaching = std::move(teaching)};
  lesson.describe(*features);
  lesson.teaching.calls_refit =
      lesson.teaching.training || (ledger_.tail_size() + 1) % feedback_per_refit == 0 ||
      (label == Label::spam && verdict == Verdict::ham && seconds_a_report(lesson, ledger_.book()));
  if (known != nullptr) {
    lesson.changed_at = std::max(latest_, known->changed_at + 1us);
    lesson.earlier = known->earlier;
    lesson.earlier.push_back({known->teaching});
    if (known->features_kept && known->min_hash != lesson.min_hash)
      lesson.earlier.back().features = *archive_.features_of(key);
    // The first stays, so that undoing all that followed it always finds it.
    if (lesson.earlier.size() > most_earlier_teachings) drop_earlier(lesson.earlier, 1);
    replace(*known, std::nullopt, lesson.changed_at);
  }
  make({.after = lesson, .features = std::move(features), .at = lesson.changed_at});
  make_room(key.user, cause, 2);  // one step for the lesson, and one for its features
  return outcome;
}

LessonOutcome Learner::forget(const LessonKey& key, Time at) {
  const Lesson* known = ledger_.book().find(key);
  if (known == nullptr || (at < known->teaching.at && known->teaching.at <= latest_))
    return LessonOutcome::not_known;
  const bool stood = known->stands();
  take_back(*known, [](const Teaching&) { return true; }, std::max(at, latest_));
  return stood ? LessonOutcome::forgotten : LessonOutcome::not_known;
}

void Learner::undo(const std::function<bool(const LessonKey&, const Teaching&)>& unwanted, Time at) {
  const std::vector<const Lesson*> touched = ledger_.book().oldest_first([&](const Lesson& lesson) {
    return unwanted(lesson.key, lesson.teaching) ||
           std::ranges::any_of(lesson.earlier,
                               [&](const auto& earlier) { return unwanted(lesson.key, earlier.teaching); });
  });
  std::set<std::int64_t> batches;
  // Newest first, which needs no refit if they are all at the end of the tail.
  for (const Lesson* lesson : std::views::reverse(touched)) {
    const auto picks = [&, key = lesson->key](const Teaching& teaching) { return unwanted(key, teaching); };
    if (picks(lesson->teaching)) batches.insert(lesson->teaching.batch);
    take_back(*lesson, picks, next_moment(at));
  }
  for (const Lesson* lesson : LessonBook::Reserve(ledger_.book().reserve())) {
    if (!batches.contains(lesson->retirement->batch)) continue;
    Lesson back = *lesson;
    back.retirement.reset();
    replace(*lesson, std::move(back), lesson->changed_at);
  }
}

void Learner::take_back(const Lesson& lesson, const std::function<bool(const Teaching&)>& unwanted, Time at) {
  Lesson rest = lesson;
  rest.changed_at = at = std::max(at, lesson.changed_at + 1us);
  for (std::size_t i = rest.earlier.size(); i-- > 0;) {
    if (unwanted(rest.earlier[i].teaching)) drop_earlier(rest.earlier, i);
  }
  if (!unwanted(lesson.teaching)) return replace(lesson, std::move(rest), at);

  std::shared_ptr<const Features> features;
  if (!rest.earlier.empty() && rest.earlier.back().features) {
    features = std::make_shared<const Features>(std::move(*rest.earlier.back().features));
    rest.describe(*features);
  } else if (!rest.earlier.empty() && lesson.features_kept) {
    features = archive_.features_of(lesson.key);
  }
  replace(lesson, std::nullopt, at);
  if (rest.earlier.empty()) return;
  rest.teaching = std::move(rest.earlier.back().teaching);
  rest.earlier.pop_back();
  rest.retirement.reset();
  make({.after = std::move(rest), .features = std::move(features), .at = at});
}

void Learner::mirror(const LessonKey& key, std::optional<Lesson> lesson,
                     std::shared_ptr<const Features> features, Time changed_at) {
  note_change(changed_at, time_now());
  const Lesson* known = ledger_.book().find(key);
  if (known != nullptr && lesson == *known) return;
  // A lesson that has only retired keeps its place.
  if (known != nullptr && lesson && lesson->teaching == known->teaching &&
      lesson->min_hash == known->min_hash && (known->features_kept || !lesson->features_kept)) {
    return replace(*known, std::move(lesson), changed_at);
  }
  if (known != nullptr) replace(*known, std::nullopt, changed_at);
  if (lesson) make({.after = std::move(lesson), .features = std::move(features), .at = changed_at});
}

bool Learner::make_room(std::string_view teacher, Retirement cause, std::size_t most) {
  const LessonBook& book = ledger_.book();
  for (; most > 0; --most) {
    if (const Lesson* old = next_to_expire(book, limits_, policy_.min_lessons, teacher)) {
      cause.expired = true;
      retire(*old, cause);
      ++expired_;
    } else if (const std::vector<LessonKey> keys = next_to_slim(ledger_, limits_, teacher); !keys.empty()) {
      cause.expired = false;
      for (const LessonKey& key : keys) retire(*book.find(key), cause);
    } else {
      break;
    }
  }
  while (const Lesson* lesson = next_to_discard(book, limits_, cause.at)) discard(*lesson, !lesson->stands());
  return most == 0;
}

void Learner::retire(const Lesson& lesson, const Retirement& retirement) {
  const bool can_be_undone =
      retirement.batch != 0 && (retirement.batch != lesson.teaching.batch || !lesson.earlier.empty());
  if (!can_be_undone) return discard(lesson, retirement.expired);
  Lesson retired = lesson;
  retired.retirement = retirement;
  if (lesson.retirement && lesson.retirement->batch == retirement.batch) {
    retired.retirement->at = lesson.retirement->at;
  } else if (lesson.retirement) {
    retired.features_kept = false;  // it gave them up to an earlier batch
  }
  replace(lesson, std::move(retired), lesson.changed_at);
}

void Learner::discard(const Lesson& lesson, bool expired) {
  // Dated just after the lesson, so that another host's newer teaching of the message outlives it.
  if (expired) return replace(lesson, std::nullopt, lesson.changed_at + 1us);
  Lesson slim = lesson;
  slim.features_kept = false;
  slim.retirement.reset();
  replace(lesson, std::move(slim), lesson.changed_at);
}

void Learner::replace(const Lesson& before, std::optional<Lesson> after, Time at) {
  const bool has_weight = ledger_.fit().contributions.contains(before.key);
  make({before, std::move(after), has_weight ? archive_.features_of(before.key) : nullptr, at});
}

void Learner::make(Change change) {
  archive_.record(change);
  ledger_.apply(journal_.emplace_back(std::move(change)));
}

void Learner::commit() {
  journal_ = std::vector<Change>();
  expired_ = 0;
}

void Learner::roll_back() {
  for (; !journal_.empty(); journal_.pop_back()) {
    Change& change = journal_.back();
    std::swap(change.before, change.after);
    ledger_.apply(change);
  }
  expired_ = 0;
}

}  // namespace junkd
