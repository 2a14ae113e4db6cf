#include "daemon/cli/eval_report.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <set>

namespace junkd::cli {
namespace {

namespace json = boost::json;

constexpr double messages_imagined = 10'000;

struct Forecast {
  double threshold = 0;
  NaturalFrequencies frequencies;
};

struct Report {
  Confusion confusion;
  std::vector<ReliabilityBin> reliability;
  double prior = 0;
  std::vector<Forecast> forecasts;  // none unless both classes were scored
};

Report work_out(std::span<const Trial> trials, const EvalQuestion& question) {
  Report report{confusion_at(trials, question.threshold), reliability_table(trials)};
  const Confusion& found = report.confusion;
  report.prior = question.prior.value_or(static_cast<double>(found.caught + found.missed) /
                                         static_cast<double>(trials.size()));
  if (!found.catch_rate() || !found.false_alarm_rate()) return report;
  // At another share of spam, junkd would have scored with that prior.
  const std::vector<Trial> rescored = trials_at_prior(trials, report.prior);
  for (const double threshold :
       std::set{0.5, 0.9, 0.99, 0.999, question.threshold, recommended_threshold(question.cost)}) {
    const Confusion rates = confusion_at(question.prior ? rescored : trials, threshold);
    report.forecasts.push_back(
        {threshold, natural_frequencies(messages_imagined, report.prior, *rates.catch_rate(),
                                        *rates.false_alarm_rate())});
  }
  return report;
}

std::string percent(std::optional<double> share) {
  return share ? fmt::format("{:.2f}%", 100 * *share) : "unknown";
}

json::value number_or_null(std::optional<double> number, double factor = 1) {
  return number ? json::value(*number * factor) : json::value();
}

std::string forecasts_text(const Report& report) {
  if (report.forecasts.empty()) return "\nWhat a threshold costs is unknown without both spam and ham.\n";
  const NaturalFrequencies& all = report.forecasts.front().frequencies;
  std::string text =
      fmt::format("\nOf 10,000 messages at a prior of {}, {:.0f} are spam and {:.0f} are good.\n",
                  percent(report.prior), all.spam, all.good);
  for (const auto& [threshold, frequencies] : report.forecasts) {
    const std::optional<double> right = frequencies.chance_that_a_tag_is_right();
    text += fmt::format("  At {:<6.4g} {:6.1f} spam are caught and {:5.1f} good ones are tagged{}.\n",
                        threshold, frequencies.caught, frequencies.wrongly_tagged,
                        right ? fmt::format(", so a tag is right {} of the time", percent(right)) : "");
  }
  const std::size_t ham = report.confusion.wrongly_tagged + report.confusion.rightly_delivered;
  // The rule of three: with none seen in n, the rate is under 3/n with 95% confidence.
  return text + fmt::format("  With {} good messages scored, a count of 0 may really be up to {:.1f}.\n", ham,
                            std::min(all.good, 3 * all.good / static_cast<double>(ham)));
}

}  // namespace

std::string eval_report_text(std::span<const Trial> trials, const EvalQuestion& question) {
  const Report report = work_out(trials, question);
  const Confusion& found = report.confusion;
  std::string text =
      fmt::format("Scored {} messages, each before it was learnt.\n\nConfusion matrix at threshold {}\n",
                  trials.size(), question.threshold);
  text += fmt::format("  {:<6} {:>8} {:>11}\n", "", "tagged", "not tagged");
  text += fmt::format("  {:<6} {:>8} {:>11}\n", "spam", found.caught, found.missed);
  text += fmt::format("  {:<6} {:>8} {:>11}\n\n", "ham", found.wrongly_tagged, found.rightly_delivered);
  const std::optional<double> area = area_above_roc(trials);
  text += fmt::format(
      "Precision          {}\nRecall             {}\n(1-ROCA)%          {}\nLog loss           "
      "{:.4f}\nCalibration error  {}\n",
      percent(found.precision()), percent(found.catch_rate()),
      area ? fmt::format("{:.4f}", 100 * *area) : "unknown", log_loss(trials).value_or(0),
      percent(calibration_error(report.reliability)));

  text += fmt::format("\nReliability\n  {:<10} {:>9} {:>10} {:>10}\n", "posterior", "messages", "promised",
                      "were spam");
  for (const ReliabilityBin& bin : report.reliability) {
    const auto share = [&](double value) { return bin.messages == 0 ? "-" : percent(value); };
    text += fmt::format("  {:.1f} to {:.1f} {:>9} {:>10} {:>10}\n", bin.from, bin.to, bin.messages,
                        share(bin.mean_posterior), share(bin.share_of_spam));
  }
  return text + forecasts_text(report) +
         fmt::format(
             "\nRecommended threshold: {:.4g}, if losing a good message costs as much as {} missed spams "
             "(--cost).\n",
             recommended_threshold(question.cost), question.cost);
}

std::string eval_report_json(std::span<const Trial> trials, const EvalQuestion& question) {
  const Report report = work_out(trials, question);
  const Confusion& found = report.confusion;
  json::array reliability;
  for (const ReliabilityBin& bin : report.reliability) {
    reliability.push_back(json::object{{"from", bin.from},
                                       {"to", bin.to},
                                       {"messages", bin.messages},
                                       {"mean_posterior", bin.mean_posterior},
                                       {"share_of_spam", bin.share_of_spam}});
  }
  json::array forecasts;
  for (const auto& [threshold, frequencies] : report.forecasts) {
    forecasts.push_back(
        json::object{{"threshold", threshold},
                     {"spam", frequencies.spam},
                     {"caught", frequencies.caught},
                     {"good", frequencies.good},
                     {"wrongly_tagged", frequencies.wrongly_tagged},
                     {"tag_is_right", number_or_null(frequencies.chance_that_a_tag_is_right())}});
  }
  const json::object object{{"messages", trials.size()},
                            {"threshold", question.threshold},
                            {"caught", found.caught},
                            {"missed", found.missed},
                            {"wrongly_tagged", found.wrongly_tagged},
                            {"rightly_delivered", found.rightly_delivered},
                            {"precision", number_or_null(found.precision())},
                            {"recall", number_or_null(found.catch_rate())},
                            {"one_minus_roca_percent", number_or_null(area_above_roc(trials), 100)},
                            {"log_loss", number_or_null(log_loss(trials))},
                            {"calibration_error", calibration_error(report.reliability)},
                            {"reliability", std::move(reliability)},
                            {"prior", report.prior},
                            {"per_10000", std::move(forecasts)},
                            {"cost", question.cost},
                            {"recommended_threshold", recommended_threshold(question.cost)}};
  return json::serialize(object) + "\n";
}

}  // namespace junkd::cli
