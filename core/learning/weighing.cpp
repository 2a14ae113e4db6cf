#include "core/learning/weighing.hpp"

#include <algorithm>
#include <cmath>

namespace junkd {
namespace {

// docs/model.md gives the formulas that these belong to.
constexpr double doubtful_margin = -4.5;
constexpr double benefit_of_an_act = 2.5;
constexpr double wanted_margin = 3.8;
constexpr double least_news = 0.08;
constexpr double least_weight = 0.01;
constexpr double strength_of_mistakes = 0.7;  // which are the hardest mail, and typical of nothing
constexpr double sure_margin = 2;
constexpr double lessons_of_good_faith = 10;
constexpr double most_influence = 100;  // in lessons

}  // namespace

double belief_in(const Teaching& teaching, const Evidence& others) {
  return sigmoid(others.margin(teaching.label) - doubtful_margin +
                 (teaching.ground == Ground::act ? benefit_of_an_act : 0));
}

Weight weight_of(const Teaching& teaching, const Evidence& others, double trust) {
  const double news = sigmoid(wanted_margin - others.margin(teaching.label));
  const double weight = trust * news * (teaching.fair_sample ? 1 : strength_of_mistakes);
  return news < least_news || weight < least_weight ? 0
                                                    : static_cast<Weight>(std::lround(weight * tally_unit));
}

bool would_junk_good_mail(const Teaching& teaching, const Evidence& others) {
  return teaching.label == Label::spam &&
         (teaching.ground == Ground::taste || others.margin(Label::ham) > sure_margin);
}

double TrackRecord::agreement() const {
  return (believed + lessons_of_good_faith) / (lessons + lessons_of_good_faith);
}

double TrackRecord::credit() const { return agreement() * agreement() * agreement(); }

double TrackRecord::influence() const { return credit() * most_influence / (most_influence + believed); }

void WitnessRecord::add(const Teaching& teaching, const Evidence& others) {
  track_record.add(belief_in({teaching.label}, others));
  if (would_junk_good_mail(teaching, others)) ++dissents[teaching.ground];
}

double WitnessRecord::share_of(const Teaching& teaching, bool dissents_alone) const {
  if (track_record.lessons == 0) return dissents_alone ? 0 : 1;
  const auto alike = dissents.find(teaching.ground);
  return track_record.credit() / (dissents_alone && alike != dissents.end() ? alike->second : 1);
}

}  // namespace junkd
