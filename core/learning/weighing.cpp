#include "core/learning/weighing.hpp"

#include <algorithm>

namespace junkd {
namespace {

constexpr double safety_margin = 1;  // in log odds: room for the prior to move and for other lessons
constexpr double weakest_correction = 0.25;
constexpr double strength_step = 1.4;
constexpr double strongest_for_copies = 8;
constexpr double strongest_correction = 128;

// `lookup` as it would be with the lesson in it.
Lookup with_lesson(Lookup lookup, const Features& features, Label label, const Weights& weights) {
  std::size_t position = 0;
  for (std::size_t field = 0; field < field_count; ++field) {
    for (; position < features.ends[field]; ++position) lookup.tallies[position][label] += weights[field];
  }
  CountChange{.label = label, .weights = weights}.apply(sizes_of(features), lookup.totals);
  return lookup;
}

double log_odds_of(const Evidence& evidence, const Lookup& lookup, const Policy& policy) {
  return logit(policy.prior) + lookup.basis.calibration.log_likelihood_ratio(evidence);
}

Weights correcting_weights(const Features& features, const Lookup& lookup, const Evidence& before,
                           Label label, const Policy& policy) {
  const auto works = [&](double strength) {
    const Lookup learnt = with_lesson(lookup, features, label, lesson_weights(strength, features));
    Evidence after = weigh(features, learnt.tallies, learnt.totals);
    if (!needs_no_correction(log_odds_of(after, lookup, policy), label, policy)) return false;
    // A copy from elsewhere gains nothing from what the lesson says about this sender.
    for (const Field field : {Field::path, Field::addresses, Field::spelling}) {
      after.by_field[static_cast<std::size_t>(field)] = before.by_field[static_cast<std::size_t>(field)];
    }
    return strength >= strongest_for_copies ||
           needs_no_correction(log_odds_of(after, lookup, policy), label, policy);
  };
  double strength = lesson_strength(before, label);
  while (lookup.basis.ready(policy.min_lessons) && strength < strongest_correction && !works(strength)) {
    strength = std::max(weakest_correction, strength * strength_step);
  }
  return lesson_weights(strength, features);
}

bool is_seconded(const Lesson& lesson, const LessonBook& book) {
  const Label label = lesson.teaching.label;
  const Lesson* ruling = book.find({"", lesson.key.message});
  if (ruling != nullptr && !ruling->teaching.training && ruling->teaching.label != label) return false;

  bool agreed = false;
  const LessonKey first_user{std::string(1, '\0'), {}};
  for (auto other = book.all().lower_bound(first_user); other != book.all().end(); ++other) {
    if (other->key.message != lesson.key.message && !other->min_hash.resembles(lesson.min_hash)) continue;
    if (other->teaching.label != label) return false;
    const bool own = other->key.user == lesson.key.user;
    // Once only, or a user could feed the site endless variations on somebody else's honest report.
    if (own && other->teaching.seconded_weights != Weights{}) return false;
    agreed = agreed || !own;
  }
  return agreed;
}

}  // namespace

bool needs_no_correction(double log_odds, Label label, const Policy& policy) {
  const double boundary =
      label == Label::spam ? policy.threshold : std::min(policy.threshold, policy.unsure_threshold);
  return sign_of(label) * (log_odds - logit(boundary)) >= safety_margin;
}

void weigh_lesson(Lesson& lesson, const Features& features, Ledger& ledger, const Policy& policy) {
  Teaching& teaching = lesson.teaching;
  if (!teaching.fair_sample) ledger.settle();
  Lookup lookup = ledger.model().look_up(features, lesson.scope(), policy.min_lessons);
  teaching.before = weigh(features, lookup.tallies, lookup.totals);
  if (teaching.fair_sample) {
    teaching.weights = training_weights(teaching.before, teaching.label, features, lookup.totals);
    return;
  }
  const bool tagged = verdict_at(log_odds_of(teaching.before, lookup, policy), policy) == Verdict::spam;
  teaching.overturned = tagged != (teaching.label == Label::spam);
  lookup = with_lesson(std::move(lookup), features, teaching.label, teaching.seconded_weights);
  teaching.weights = correcting_weights(features, lookup, weigh(features, lookup.tallies, lookup.totals),
                                        teaching.label, policy);
}

void second_lesson(Lesson& lesson, const Features& features, Ledger& ledger, const Policy& policy) {
  ledger.settle();
  const Lookup site = ledger.model().look_up(features, site_scope, policy.min_lessons);
  const Weights weights = correcting_weights(features, site, weigh(features, site.tallies, site.totals),
                                             lesson.teaching.label, policy);
  if (weights != Weights{} && is_seconded(lesson, ledger.book())) lesson.teaching.seconded_weights = weights;
}

}  // namespace junkd
