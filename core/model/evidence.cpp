#include "core/model/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace junkd {
namespace {

// docs/model.md gives the formulas that these belong to.
constexpr double smoothing = 0.5 * tally_unit;
constexpr double total_smoothing = 7 * tally_unit;
constexpr double field_scale = 0.55;
constexpr double cost_of_unknown = 1.35;
constexpr double least_familiarity = 0.33;    // all that a sender can gain by making things up
constexpr std::size_t shortest_opening = 32;  // features
constexpr double worth_of_later_text = 0.5;   // of a field's range from -1 to 1

constexpr std::array text_fields = {Field::words, Field::pairs, Field::fragments, Field::style};
constexpr std::array sender_fields = {Field::path, Field::addresses, Field::mailer, Field::headers,
                                      Field::links};

// How much a field counts before any calibration.
constexpr double emphasis_of(Field field) {
  switch (field) {
    case Field::path:
    case Field::mailer:
    case Field::spelling:
    case Field::words:
    case Field::pairs:
    case Field::fragments:
      return 1.3;
    case Field::addresses:  // these mostly repeat another field, or are the sender's to choose freely
    case Field::headers:
    case Field::links:
    case Field::hidden:
      return 0.7;
    default:
      return 1;
  }
}

// Scales both classes' tallies to the geometric mean of their totals, so one smoothing term fits both.
class Likelihoods {
 public:
  Likelihoods(const Totals& totals, std::size_t field) {
    const auto ham = static_cast<double>(totals.ham[field]);
    const auto spam = static_cast<double>(totals.spam[field]);
    spam_scale_ = std::sqrt((ham + total_smoothing) / (spam + total_smoothing));
    ham_scale_ = 1 / spam_scale_;
    smoothing_ = smoothing * std::sqrt((spam_scale_ + ham_scale_) / 2);
  }

  [[nodiscard]] double of_spam(Tally tally) const { return tally.spam * spam_scale_ + smoothing_; }
  [[nodiscard]] double of_ham(Tally tally) const { return tally.ham * ham_scale_ + smoothing_; }

 private:
  double spam_scale_;
  double ham_scale_;
  double smoothing_;
};

// The features of a field from `begin` to `end`, and the sum of their log likelihood ratios.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
  double sum = 0;

  [[nodiscard]] double score() const { return sum / std::sqrt(static_cast<double>(end - begin) + 2); }
  [[nodiscard]] Testimony testimony(double handicap = 0) const {
    return {begin, end, std::tanh(field_scale * score()) - handicap};
  }
};

struct Passage {
  Stretch whole;
  Stretch worst_opening;  // which may be the whole
};

Passage read_passage(std::span<const Tally> tallies, std::size_t begin, const Likelihoods& likelihoods) {
  // One logarithm serves a run of factors. Each is under 2^50, so a run cannot overflow.
  constexpr std::size_t run_length = 16;
  Passage passage{{begin, begin}, {begin, begin}};
  auto& [whole, worst] = passage;
  while (whole.end < tallies.size()) {
    double spam = 1;
    double ham = 1;
    for (const auto stop = std::min(whole.end + run_length, tallies.size()); whole.end < stop; ++whole.end) {
      spam *= likelihoods.of_spam(tallies[whole.end]);
      ham *= likelihoods.of_ham(tallies[whole.end]);
    }
    whole.sum += std::log(spam / ham);
    if (whole.end - begin <= shortest_opening || whole.score() > worst.score()) worst = whole;
  }
  return passage;
}

}  // namespace

double Evidence::margin(Label label) const {
  return sign_of(label) * std::accumulate(by_field.begin(), by_field.end(), 0.0);
}

Testimony weigh_field(const Features& features, std::span<const Tally> tallies, const Totals& totals,
                      std::size_t field) {
  const auto own = tallies.subspan(features.begin_of(field), features.of(field).size());
  const std::size_t mark = features.sure_size(field);
  const Likelihoods likelihoods(totals, field);
  const bool is_text = std::ranges::count(text_fields, static_cast<Field>(field)) > 0;

  const Passage shown = read_passage(own.first(mark), 0, likelihoods);
  Testimony worst = shown.whole.testimony();
  const auto consider = [&](const Testimony& other) {
    worst = other.strength > worst.strength ? other : worst;
  };
  if (is_text) consider(shown.worst_opening.testimony(worth_of_later_text));
  if (mark == own.size()) return worst;

  // Doubtful text may be what is seen first, or it may not be seen at all.
  const Passage doubtful = read_passage(own, mark + 1, likelihoods);
  consider(Stretch{0, own.size(), shown.whole.sum + doubtful.whole.sum}.testimony());
  if (is_text) consider(doubtful.worst_opening.testimony(worth_of_later_text));
  return worst;
}

Evidence weigh(const Features& features, std::span<const Tally> tallies, const Totals& totals) {
  Evidence evidence;
  double unknown = 0;
  for (std::size_t field = 0; field < field_count; ++field) {
    const auto kind = static_cast<Field>(field);
    evidence.by_field[field] =
        static_cast<float>(emphasis_of(kind) * weigh_field(features, tallies, totals, field).strength);
    if (std::ranges::count(sender_fields, kind) == 0) continue;
    const std::size_t size = features.sure_size(field);
    const auto own = tallies.subspan(features.begin_of(field), size);
    unknown += static_cast<double>(std::ranges::count(own, Tally{})) / (static_cast<double>(size) + 2);
  }
  evidence.familiarity =
      static_cast<float>(std::max(least_familiarity, 1 - cost_of_unknown * unknown / sender_fields.size()));
  return evidence;
}

double token_evidence(Tally tally, const Totals& totals, std::size_t field) {
  return read_passage({&tally, 1}, 0, Likelihoods(totals, field)).whole.sum;
}

}  // namespace junkd
