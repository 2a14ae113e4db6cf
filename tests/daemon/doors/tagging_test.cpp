#include <gtest/gtest.h>

#include <algorithm>

#include "core/mail/header_block.hpp"
#include "daemon/doors/tagging/rewriter.hpp"
#include "tests/daemon/doors/scripted_scanner.hpp"

namespace junkd {
namespace {

std::string verdict_header(const Judgement& judgement, const Settings& settings = {}) {
  return tags_for(judgement, settings).headers.at(1).value;
}

TEST(Tags, OnlySpamIsFlaggedTaggedOrStopped) {
  const Settings settings{.quarantine_threshold = 0.9, .reject_threshold = 0.95, .subject_tag = "[SPAM]"};
  for (const Verdict verdict : {Verdict::ham, Verdict::unsure, Verdict::not_ready, Verdict::error}) {
    const Tags tags = tags_for(judged(verdict, 0.9999), settings);
    EXPECT_EQ(tags.headers.at(0).value, "NO");
    EXPECT_EQ(tags.subject_tag, "");
    EXPECT_EQ(tags.action, Action::deliver);
  }
  EXPECT_EQ(tags_for(judged(Verdict::spam, 0.92), settings).action, Action::quarantine);
  EXPECT_EQ(tags_for(judged(Verdict::spam, 0.96), settings).action, Action::reject);
  EXPECT_EQ(tags_for(judged(Verdict::spam, 0.999999), {}).action, Action::deliver);
}

TEST(Tags, ThePosteriorNeverContradictsTheVerdict) {
  EXPECT_EQ(verdict_header(judged(Verdict::spam, 0.9973)), "spam; p=0.9973");
  EXPECT_EQ(verdict_header(judged(Verdict::spam, 0.9)), "spam; p=0.9000");
  EXPECT_EQ(verdict_header(judged(Verdict::unsure, 0.899999)), "unsure; p=0.8999");
  EXPECT_EQ(verdict_header(judged(Verdict::ham, 0.199999)), "ham; p=0.1999");
  EXPECT_EQ(verdict_header(judged(Verdict::spam, 0.99956), {.threshold = 0.99955}), "spam; p=0.9996");
}

TEST(Tags, AReasonStaysOneShortLine) {
  EXPECT_EQ(verdict_header(judged(Verdict::not_ready, 0.5, "needs ham")), "not-ready; p=0.5000; needs ham");
  EXPECT_EQ(verdict_header(judged(Verdict::error, 0.5, "bad\r\nX: \xFF")), "error; bad??X: ?");
  EXPECT_LT(verdict_header(judged(Verdict::error, 0.5, std::string(5000, 'x'))).size(), 300U);
}

TEST(Tags, PointsReachFiveExactlyForSpam) {
  for (const double threshold : {0.5, 0.9, 0.999}) {
    const Settings settings{.threshold = threshold};
    EXPECT_EQ(Points(judged(Verdict::spam, threshold), settings).text(), "5.0");
    EXPECT_EQ(Points(judged(Verdict::unsure, threshold - 1e-9), settings).text(), "4.9");
    EXPECT_EQ(Points(judged(Verdict::spam, sigmoid(logit(threshold) + 2.3)), settings).text(), "7.3");
    EXPECT_EQ(Points(judged(Verdict::ham, sigmoid(logit(threshold) - 5.01)), settings).text(), "0.0");
    EXPECT_EQ(Points(judged(Verdict::not_ready, 0.9999), settings).text(), "0.0");
    EXPECT_EQ(Points(judged(Verdict::error, 0.9999), settings).text(), "0.0");
  }
  EXPECT_EQ(Points(judged(Verdict::ham, 0), {}).text(), "-99.9");
}

TEST(Tags, SpamAssassinsHeadersAreLeftToAFilterThatKeepsItsFlag) {
  EXPECT_EQ(std::ranges::count(own_headers({}), "X-Spam-Status"), 1);
  const Settings trial{.flag_header = "X-Junkd-Flag"};
  EXPECT_EQ(own_headers(trial), (std::vector<std::string_view>{"X-Junkd-Flag", "X-Junkd"}));
  EXPECT_EQ(own_headers(trial, Dialect::spamassassin).size(), 4U);
}

TEST(Tags, ASubjectTagInAnyScriptIsEncodedAndAddedOnce) {
  const std::string subject = tagged_subject(" Offer", "[垃圾]").value();
  EXPECT_TRUE(std::ranges::all_of(subject, [](unsigned char c) { return c < 0x80; }));
  EXPECT_EQ(decode_header(subject), "[垃圾] Offer");
  EXPECT_EQ(tagged_subject(subject, "[垃圾]"), std::nullopt);
}

struct Rewriting {
  const char* what;
  std::string before;
  std::string after;
  std::string subject_tag;
};

TEST(Rewriter, ChangesOnlyItsOwnHeadersAndTheSubject) {
  const std::vector<Rewriting> cases = {
      {"LF", "To: a\n\nText\n", "X-Own: v\nTo: a\n\nText\n"},
      {"CRLF", "To: a\r\n\r\nText", "X-Own: v\r\nTo: a\r\n\r\nText"},
      {"an mbox line", "From a Mon\nTo: a\n\n", "From a Mon\nX-Own: v\nTo: a\n\n"},
      {"only an mbox line", "From a Mon", "From a Mon\nX-Own: v\n"},
      {"a byte-order mark", "\xEF\xBB\xBFTo: a\n", "\xEF\xBB\xBFX-Own: v\nTo: a\n"},
      {"nothing", "", "X-Own: v\n"},
      {"no headers", "\nText\n", "X-Own: v\n\nText\n"},
      {"a leading fold", " YES\n", "X-Own: v\n\n YES\n"},
      {"forged copies", "x-own: 1\n 2\nTo: a\nX-OWN :3\nX-Owner: b\n\nX-Own: 4\n",
       "X-Own: v\nTo: a\nX-Owner: b\n\nX-Own: 4\n"},
      {"a forged copy after a broken line", "To: a\noops\nX-Own: 1\n\n", "X-Own: v\nTo: a\noops\n\n"},
      {"a subject", "Subject: a\n b\nSubject: c\n\n", "X-Own: v\nSubject: [S] a\n b\nSubject: c\n\n", "[S]"},
      {"a tight subject", "subject:a\r\n\r\n", "X-Own: v\r\nsubject: [S] a\r\n\r\n", "[S]"},
      {"a tagged subject", "Subject: [S] a\n\n", "X-Own: v\nSubject: [S] a\n\n", "[S]"},
      {"no subject", "To: a\n\nSubject: b\n", "X-Own: v\nTo: a\nSubject: [S]\n\nSubject: b\n", "[S]"},
      {"no subject or line end", "To: a", "X-Own: v\nTo: a\nSubject: [S]\n", "[S]"},
  };
  for (const auto& [what, before, after, subject_tag] : cases) {
    std::string out;
    rewrite(before, {.headers = {{"X-Own", "v"}}, .subject_tag = subject_tag}, {"X-Own"}, out);
    EXPECT_EQ(out, after) << what;
  }
}

}  // namespace
}  // namespace junkd
