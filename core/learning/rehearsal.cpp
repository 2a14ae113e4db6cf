#include "core/learning/rehearsal.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/learning/mixing.hpp"
#include "core/learning/weighing.hpp"

namespace junkd {
namespace {

// How many of the oldest lessons the last rehearsal covered.
std::size_t rehearsed_count(const std::vector<const Lesson*>& oldest_first) {
  const auto last = std::find_if(oldest_first.rbegin(), oldest_first.rend(),
                                 [](const Lesson* lesson) { return lesson->teaching.rehearsed; });
  return static_cast<std::size_t>(oldest_first.rend() - last);
}

std::vector<const Lesson*> rehearsal_order(const LessonBook::Shelf& shelf) {
  const std::vector<const Lesson*> lessons = shelf.oldest_first();
  const std::size_t rehearsed = rehearsed_count(lessons);
  PerLabel<std::vector<const Lesson*>> to_mix;
  std::vector<const Lesson*> as_taught;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    if (!lessons[i]->features_kept) continue;
    const Teaching& teaching = lessons[i]->teaching;
    (i < rehearsed && teaching.fair_sample ? to_mix[teaching.label] : as_taught).push_back(lessons[i]);
  }
  std::vector<const Lesson*> order = mix_classes(std::move(to_mix));
  std::ranges::copy(as_taught, std::back_inserter(order));
  return order;
}

}  // namespace

bool is_lopsided(const LessonBook::Shelf& shelf) {
  // The Kolmogorov-Smirnov distance between the times at which the two classes were taught.
  constexpr double largest_harmless_lead = 0.25;
  const PerLabel<std::size_t>& total = shelf.fair_samples;
  if (total.ham == 0 || total.spam == 0) return false;
  const std::vector<const Lesson*> lessons = shelf.oldest_first();
  const std::size_t rehearsed = rehearsed_count(lessons);
  double spam_lead = 0;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    const Teaching& teaching = lessons[i]->teaching;
    if (teaching.fair_sample)
      spam_lead += sign_of(teaching.label) / static_cast<double>(total[teaching.label]);
    if (i + 1 >= rehearsed && std::abs(spam_lead) > largest_harmless_lead) return true;
  }
  return false;
}

std::vector<Lesson> rehearse(const Ledger& ledger, std::string_view scope, Archive& archive,
                             const Policy& policy) {
  const std::vector<const Lesson*> order = rehearsal_order(ledger.book().shelf(scope));
  const auto features_of = [&](const Lesson& lesson) {
    return std::make_shared<const Features>(archive.features_of(lesson));
  };

  // Scans go on reading the real model meanwhile.
  Ledger scratch(ledger);
  for (const Lesson* lesson : order) {
    scratch.apply(
        {.before = *lesson, .features = lesson->teaching.weightless() ? nullptr : features_of(*lesson)});
  }
  std::vector<Lesson> changed;
  for (const Lesson* lesson : order) {
    Change change{.after = *lesson, .features = features_of(*lesson)};
    weigh_lesson(*change.after, *change.features, scratch, policy);
    change.after->teaching.overturned = lesson->teaching.overturned;
    scratch.apply(change);
    if (*change.after != *lesson) changed.push_back(std::move(*change.after));
  }
  return changed;
}

}  // namespace junkd
