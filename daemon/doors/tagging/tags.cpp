#include "daemon/doors/tagging/tags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/ascii.hpp"
#include "core/mail/header_block.hpp"
#include "daemon/service/explanation_text.hpp"

namespace junkd {
namespace {

constexpr std::size_t longest_reason = 200;
constexpr int most_stars = 50;  // as in SpamAssassin
constexpr double most_tenths = 999;

// Printing rounds down, which could take the posterior below a threshold that has more decimals.
double shown_posterior(const Judgement& judgement, const Settings& settings) {
  constexpr double steps = 10'000;
  double least = 0;
  if (judgement.verdict == Verdict::spam) least = settings.threshold;
  if (judgement.verdict == Verdict::unsure) least = settings.unsure_threshold;
  return std::max(judgement.posterior(), std::ceil(least * steps - 1e-9) / steps);
}

std::string verdict_line(const Judgement& judgement, const Settings& settings) {
  std::string line(name_of(judgement.verdict));
  if (judgement.verdict != Verdict::error)
    line += "; p=" + posterior_text(shown_posterior(judgement, settings));
  if (!judgement.reason.empty()) {
    line += "; " + ascii::printable(std::string_view(judgement.reason).substr(0, longest_reason));
    std::ranges::replace_if(line, [](unsigned char c) { return c > '~'; }, '?');
  }
  return line;
}

}  // namespace

Tags tags_for(const Judgement& judgement, const Settings& settings, Dialect dialect) {
  const bool spam = judgement.verdict == Verdict::spam;
  Tags tags;
  tags.headers = {{settings.flag_header, spam ? "YES" : "NO"},
                  {settings.verdict_header, verdict_line(judgement, settings)}};
  if (dialect == Dialect::spamassassin) {
    const Points points(judgement, settings);
    const auto stars = static_cast<std::size_t>(std::clamp(points.tenths / 10, 0, most_stars));
    tags.headers.push_back({settings.level_header, std::string(stars, '*')});
    tags.headers.push_back(
        {settings.status_header, fmt::format("{}, score={} required=5.0 tests={}", spam ? "Yes" : "No",
                                             points.text(), symbol_of(judgement.verdict))});
  }
  std::erase_if(tags.headers, [](const Tags::Header& header) { return header.name.empty(); });
  if (!spam) return tags;

  tags.subject_tag = settings.subject_tag;
  const auto reaches = [&](std::optional<double> level) { return level && judgement.posterior() >= *level; };
  if (reaches(settings.quarantine_threshold)) tags.action = Action::quarantine;
  if (reaches(settings.reject_threshold)) tags.action = Action::reject;
  return tags;
}

std::vector<std::string_view> own_headers(const Settings& settings, Dialect dialect) {
  std::vector<std::string_view> names = {settings.flag_header, settings.verdict_header};
  // The status and the level go with X-Spam-Flag. Where junkd leaves that header to another filter, they
  // are that filter's too; elsewhere they are forged, and old rules would act on them.
  if (dialect == Dialect::spamassassin || ascii::equal_ignoring_case(settings.flag_header, "X-Spam-Flag")) {
    names.insert(names.end(), {settings.status_header, settings.level_header});
  }
  std::erase(names, std::string_view());
  return names;
}

std::optional<std::string> tagged_subject(std::string_view subject, std::string_view tag) {
  tag = ascii::trim(tag);
  if (decode_header(subject).starts_with(tag)) return std::nullopt;
  const bool needs_space =
      !subject.empty() && std::string_view(" \t\r\n").find(subject[0]) == std::string::npos;
  return fmt::format(" {}{}{}", encode_header(tag), needs_space ? " " : "", subject);
}

Points::Points(const Judgement& judgement, const Settings& settings) {
  if (judgement.verdict == Verdict::not_ready || judgement.verdict == Verdict::error) return;
  const double exact = required_tenths + 10 * (judgement.log_odds() - logit(settings.threshold));
  tenths = static_cast<int>(std::lround(std::clamp(exact, -most_tenths, most_tenths)));
  tenths = judgement.verdict == Verdict::spam ? std::max(tenths, required_tenths)
                                              : std::min(tenths, required_tenths - 1);
}

std::string Points::text() const { return fmt::format("{:.1f}", tenths / 10.0); }

// No name may contain "yes", as BAYES_99 does: rules look for that word in the status header.
std::string symbol_of(Verdict verdict) {
  constexpr std::array<std::string_view, verdict_names.size()> symbols = {
      "JUNKD_HAM", "JUNKD_UNSURE", "JUNKD_SPAM", "JUNKD_NOT_READY", "JUNKD_ERROR"};
  return std::string(symbols[static_cast<std::size_t>(verdict)]);
}

}  // namespace junkd
