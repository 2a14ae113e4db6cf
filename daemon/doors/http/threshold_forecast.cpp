#include "daemon/doors/http/threshold_forecast.hpp"

#include <algorithm>
#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "core/evaluation/metrics.hpp"

namespace junkd::http {
namespace {

// With fewer scores of a class, an error rate of 1% can easily show as none.
constexpr std::size_t scores_needed = 300;

std::size_t count(const std::vector<ScoredLesson>& scores, Label label) {
  return static_cast<std::size_t>(std::ranges::count(scores, label, &ScoredLesson::label));
}

bool has_both_classes(const std::vector<ScoredLesson>& scores) {
  return count(scores, Label::spam) > 0 && count(scores, Label::ham) > 0;
}

// A posterior is honest only among mail with the share of spam that it assumes, so take the sample's own.
boost::json::array reliability(const std::vector<ScoredLesson>& scores) {
  const double share = static_cast<double>(count(scores, Label::spam)) / static_cast<double>(scores.size());
  boost::json::array bands;
  for (const ReliabilityBin& bin : reliability_table(trials_at_prior(scores, share))) {
    if (bin.messages == 0) continue;
    bands.push_back(boost::json::object{
        {"messages", bin.messages}, {"predicted", bin.mean_posterior}, {"observed", bin.share_of_spam}});
  }
  return bands;
}

}  // namespace

boost::json::object threshold_forecast(const ScoreRecord& record, double threshold, double prior) {
  const bool biased = !has_both_classes(record.sorted_mail) && !record.corrections.empty();
  const std::vector<ScoredLesson>& scores = biased ? record.corrections : record.sorted_mail;
  const std::size_t spam = count(scores, Label::spam);
  const std::size_t ham = count(scores, Label::ham);
  boost::json::object forecast = {{"threshold", threshold},
                                  {"prior", prior},
                                  {"spam_scores", spam},
                                  {"ham_scores", ham},
                                  {"scores_needed", scores_needed},
                                  {"enough", std::min(spam, ham) >= scores_needed},
                                  {"biased", biased},
                                  {"of_thousand", nullptr},
                                  {"tag_is_right", nullptr},
                                  {"reliability", boost::json::array()}};
  if (!has_both_classes(scores)) return forecast;

  const Confusion confusion = confusion_at(trials_at_prior(scores, prior), threshold);
  const auto mail = natural_frequencies(1000, prior, *confusion.catch_rate(), *confusion.false_alarm_rate());
  forecast["of_thousand"] = {{"caught", mail.caught},
                             {"missed", mail.spam - mail.caught},
                             {"wrongly_tagged", mail.wrongly_tagged},
                             {"delivered", mail.good - mail.wrongly_tagged}};
  if (const auto chance = mail.chance_that_a_tag_is_right()) forecast["tag_is_right"] = *chance;
  forecast["reliability"] = reliability(scores);
  return forecast;
}

}  // namespace junkd::http
