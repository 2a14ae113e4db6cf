#pragma once

#include <map>

#include "core/learning/lesson.hpp"

// The formulas for how much a lesson counts. Each takes the evidence that the other lessons give it.
namespace junkd {

// Near 1, unless the others contradict the label. Then it is more likely a mistake than news. What a user did
// is doubted less, or one spam that lies read in an Inbox would outvote all of its kind that are moved to
// Junk.
double belief_in(const Teaching& teaching, const Evidence& others);

// `trust` times as much as the message is news: nothing if the others know its kind well.
Weight weight_of(const Teaching& teaching, const Evidence& others, double trust);

// Whether it calls spam what the others are sure is good mail, or on the ground of taste. From one person
// alone, that is a preference.
bool would_junk_good_mail(const Teaching& teaching, const Evidence& others);

// How one person's lessons agree with the site's own.
struct TrackRecord {
  double lessons = 0;
  double believed = 0;

  void add(double belief) {
    lessons += 1;
    believed += belief;
  }

  // The share of their lessons that is believed, from a start in good faith.
  [[nodiscard]] double agreement() const;
  [[nodiscard]] bool mostly_mislabels() const { return agreement() < 0.5; }

  // Falls steeply with the share that is not believed.
  [[nodiscard]] double credit() const;

  // What each of their lessons is worth to the site: their credit, with a bound on the sum over all of them.
  [[nodiscard]] double influence() const;
};

// The same for the lessons that are inferred from one user's mailbox. Their sum has no bound, except for
// those that would junk good mail on that user's word alone. Those of each ground count as one: enough to
// answer one wrong label, but not a kind of mail that others keep.
struct WitnessRecord {
  TrackRecord track_record;
  std::map<Ground, int> dissents;

  void add(const Teaching& teaching, const Evidence& others);
  [[nodiscard]] double share_of(const Teaching& teaching, bool dissents_alone) const;
};

}  // namespace junkd
