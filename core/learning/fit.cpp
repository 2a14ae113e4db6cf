#include "core/learning/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/learning/campaigns.hpp"
#include "core/learning/lesson_book.hpp"

namespace junkd {
namespace {

constexpr int passes = 3;
constexpr std::size_t most_starters = 500;  // of each class
constexpr double starting_strength = 25;    // of each class together
constexpr std::size_t most_samples = 2500;  // of each class
constexpr double suspect_ratio = -2;        // of the likelihoods, in log odds

bool is_of_site(const Fit& fit, const Lesson& lesson) { return fit.rules.scope_of(lesson.key) == site_scope; }

Contribution contribution_of(const Fit& fit, const Lesson& lesson) {
  const auto found = fit.contributions.find(lesson.key);
  return found == fit.contributions.end() ? Contribution{} : found->second;
}

bool is_full(const Fit& fit) { return fit.model->counts().size() >= fit.rules.most_counts; }

// The share of a lesson that goes to the site's counts. The rest goes to its user's.
double site_share(Fit& fit, const Lesson& lesson, const Evidence& others, bool seconded) {
  if (is_of_site(fit, lesson)) return 1;
  if (!seconded && would_junk_good_mail(lesson.teaching, others)) return 0;
  return fit.track_records[lesson.key.voice()].influence();
}

// Returns what the other lessons say of it to its user.
Evidence weigh_for_user(Fit& fit, const Lesson& lesson, const Features& features, double share) {
  const Weight to_site = contribution_of(fit, lesson).to_site;
  fit.set(lesson, features, {to_site});
  const Evidence others = fit.model->evidence(features, lesson.key.user);
  const double trust = belief_in(lesson.teaching, others) * share;
  fit.set(lesson, features, {to_site, weight_of(lesson.teaching, others, trust)});
  return others;
}

// Takes out what was inferred against somebody's word: its witness's own, or anybody's rescue. `lessons` are
// sorted by message.
void drop_denied(std::vector<const Lesson*>& lessons) {
  std::vector<const Lesson*> kept;
  for (const Lesson* lesson : lessons) {
    const auto denies = [&](const Lesson* other) {
      return !other->teaching.is_inferred() && other->teaching.label != lesson->teaching.label &&
             (other->teaching.label == Label::ham || other->voice() == lesson->voice());
    };
    const auto message_of = [](const Lesson* one) -> const MessageId& { return one->key.message; };
    if (!lesson->teaching.is_inferred() ||
        std::ranges::none_of(std::ranges::equal_range(lessons, lesson->key.message, {}, message_of), denies))
      kept.push_back(lesson);
  }
  lessons = std::move(kept);
}

class Fitter {
 public:
  Fitter(Fit& fit, const FitInput& input, Archive& archive, const std::stop_token& stop)
      : fit_(fit), input_(input), archive_(archive), stop_(stop) {
    std::vector<const Lesson*> lessons(input.lessons.size());
    std::iota(lessons.begin(), lessons.end(), input.lessons.data());
    // Identities are hashes, so this is a shuffle that every host repeats.
    std::ranges::sort(lessons, {}, [](const Lesson* one) { return std::tie(one->key.message, one->key); });
    drop_denied(lessons);
    for (const Lesson* lesson : lessons) {
      entries_.push_back({lesson});
      if (has_witness(*lesson)) witnesses_.try_emplace(lesson->voice());
    }
    for (const std::vector<std::size_t>& members : find_campaigns(lessons)) {
      Campaign& campaign = campaigns_.emplace_back();
      for (const std::size_t member : members) campaign.push_back(&entries_[member]);
    }
  }

  void run() {
    start_plainly();
    for (int pass = 0; pass < passes; ++pass) {
      // Users are vetted before they have any say.
      if (pass == 1) vet_users();
      for (const Campaign& campaign : campaigns_) {
        if (stop_.stop_requested()) return;
        weigh_campaign(campaign, pass > 0);
      }
    }
    std::ranges::sort(std::views::reverse(entries_), LessonBook::AgeOrder{}, &Entry::lesson);
    calibrate();
    weigh_for_users();
    name_suspects();
  }

 private:
  struct Entry {
    const Lesson* lesson = nullptr;
    Evidence others;  // without its campaign
    std::size_t copies = 1;
    double site_share = 0;
  };
  using Campaign = std::vector<Entry*>;

  // Most lessons are needed twice in a row.
  const Features& features_of(const Entry& entry) {
    if (loaded_for_ != entry.lesson) loaded_ = archive_.features_of(entry.lesson->key);
    loaded_for_ = entry.lesson;
    return *loaded_;
  }

  // With equal weights, a few wrong labels are outvoted before they can vouch for each other.
  void start_plainly() {
    std::vector<const Entry*> starters;
    LessonCounts count;
    for (const Campaign& campaign : campaigns_) {
      const auto first =
          std::ranges::find_if(campaign, [&](const Entry* one) { return is_of_site(fit_, *one->lesson); });
      if (first != campaign.end() && ++count[(*first)->lesson->teaching.label] <= most_starters)
        starters.push_back(*first);
    }
    for (const Entry* entry : starters) {
      const auto shares = static_cast<double>(std::min(count[entry->lesson->teaching.label], most_starters));
      const auto weight = static_cast<Weight>(std::min(1.0, starting_strength / shares) * tally_unit);
      if (!is_full(fit_)) fit_.set(*entry->lesson, features_of(*entry), {weight});
    }
  }

  void vet_users() {
    for (const Entry& entry : entries_) {
      if (has_witness(*entry.lesson))
        witnesses_[entry.lesson->voice()].add(entry.lesson->teaching, entry.others);
      if (is_of_site(fit_, *entry.lesson)) continue;
      const Evidence site = fit_.model->evidence(features_of(entry), site_scope);
      fit_.track_records[entry.lesson->key.voice()].add(belief_in(entry.lesson->teaching, site));
    }
  }

  // Where there is only one mailbox, there is nobody else to protect.
  double share_of(const Entry& entry, bool seconded) {
    const Lesson& lesson = *entry.lesson;
    if (!has_witness(lesson) || witnesses_.size() < 2)
      return site_share(fit_, lesson, entry.others, seconded);
    return witnesses_[lesson.voice()].share_of(
        lesson.teaching, !seconded && would_junk_good_mail(lesson.teaching, entry.others));
  }

  [[nodiscard]] bool has_witness(const Lesson& lesson) const {
    return lesson.teaching.is_inferred() && is_of_site(fit_, lesson);
  }

  // Copies are left out together, so they cannot vouch for each other, and come back one by one, so that
  // together they are news only once.
  void weigh_campaign(Campaign campaign, bool with_users) {
    std::erase_if(campaign,
                  [&](const Entry* entry) { return !with_users && !is_of_site(fit_, *entry->lesson); });
    std::vector<Weight> old;
    for (const Entry* entry : campaign) {
      old.push_back(contribution_of(fit_, *entry->lesson).to_site);
      if (old.back() != 0) fit_.set(*entry->lesson, features_of(*entry), {});
    }
    for (Entry* entry : campaign) entry->others = fit_.model->evidence(features_of(*entry), site_scope);

    const bool seconded = std::ranges::any_of(campaign, [&](const Entry* entry) {
      return entry->lesson->voice() != campaign.front()->lesson->voice();
    });
    for (Entry* entry : campaign) entry->site_share = share_of(*entry, seconded);
    bool changed = false;
    for (std::size_t i = 0; i < campaign.size() && !is_full(fit_); ++i) {
      const Lesson& lesson = *campaign[i]->lesson;
      const Evidence& others = campaign[i]->others;
      const Evidence now = changed ? fit_.model->evidence(features_of(*campaign[i]), site_scope) : others;
      campaign[i]->copies = campaign.size();
      const Weight weight =
          weight_of(lesson.teaching, now, belief_in(lesson.teaching, others) * campaign[i]->site_share);
      if (weight == 0) continue;
      // Half a step, or lessons of one kind would hand their weight to and fro.
      fit_.set(lesson, features_of(*campaign[i]), {old[i] == 0 ? weight : std::midpoint(weight, old[i])});
      changed = true;
    }
  }

  // From here on the entries are newest first.
  void calibrate() {
    std::vector<Calibration::Sample> fair;
    std::vector<Calibration::Sample> picked;
    LessonCounts fair_count;
    for (const auto& [lesson, others, copies, share] : entries_) {
      const Teaching& teaching = lesson->teaching;
      if (!is_of_site(fit_, *lesson) || teaching.at <= input_.thinned_until[teaching.label]) continue;
      if (teaching.fair_sample ? fair_count[teaching.label]++ >= most_samples : picked.size() >= most_samples)
        continue;
      (teaching.fair_sample ? fair : picked).push_back({others, teaching.label, share / std::sqrt(copies)});
    }
    fit_.model->calibrate(Calibration::fit(fair));
    for (const auto& sample : fair) fit_.sorted_mail.push_back(score(sample.label, sample.evidence));
    for (const auto& sample : picked) fit_.corrections.push_back(score(sample.label, sample.evidence));
  }

  void weigh_for_users() {
    for (int pass = 1; pass < passes; ++pass) {
      for (Entry& entry : entries_) {
        if (stop_.stop_requested() || is_full(fit_)) return;
        if (!is_of_site(fit_, *entry.lesson))
          entry.others = weigh_for_user(fit_, *entry.lesson, features_of(entry), 1 - entry.site_share);
      }
    }
  }

  void name_suspects() {
    for (const auto& [lesson, others, copies, share] : entries_) {
      const ScoredLesson scored = score(lesson->teaching.label, others);
      if (lesson->teaching.training && sign_of(scored.label) * scored.log_likelihood_ratio < suspect_ratio)
        fit_.doubted.push_back({lesson->key, scored});
    }
  }

  [[nodiscard]] ScoredLesson score(Label label, const Evidence& evidence) const {
    return {label, fit_.model->calibration().log_likelihood_ratio(evidence)};
  }

  Fit& fit_;
  const FitInput& input_;
  Archive& archive_;
  const std::stop_token& stop_;
  std::vector<Entry> entries_;
  std::vector<Campaign> campaigns_;
  std::map<std::string, WitnessRecord> witnesses_;  // by voice
  const Lesson* loaded_for_ = nullptr;
  std::shared_ptr<const Features> loaded_;
};

}  // namespace

std::string_view FitRules::scope_of(const LessonKey& key) const {
  return std::ranges::count(trusted_users, key.user) > 0 ? site_scope : key.user;
}

void Fit::add(const Lesson& lesson, const Features& features) {
  if (lesson.teaching.training && is_full(*this)) return;
  const Evidence others = model->evidence(features, site_scope);
  const double belief = belief_in(lesson.teaching, others);
  if (!is_of_site(*this, lesson)) track_records[lesson.key.voice()].add(belief);
  const double share = site_share(*this, lesson, others, false);
  set(lesson, features, {weight_of(lesson.teaching, others, belief * share)});
  if (!is_of_site(*this, lesson)) weigh_for_user(*this, lesson, features, 1 - share);
}

void Fit::set(const Lesson& lesson, const Features& features, const Contribution& contribution) {
  const Contribution old = contribution_of(*this, lesson);
  model->change_counts(site_scope, lesson.teaching.label, features, contribution.to_site - old.to_site);
  model->change_counts(lesson.key.user, lesson.teaching.label, features, contribution.to_user - old.to_user);
  if (contribution == Contribution{}) {
    contributions.erase(lesson.key);
  } else {
    contributions[lesson.key] = contribution;
  }
}

std::optional<Fit> refit(const FitInput& input, Archive& archive, const std::stop_token& stop) {
  Fit fit{.rules = input.rules, .horizon = input.horizon};
  Fitter(fit, input, archive, stop).run();
  if (stop.stop_requested()) return std::nullopt;
  return fit;
}

}  // namespace junkd
