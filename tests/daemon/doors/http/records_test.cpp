#include <gtest/gtest.h>

#include <boost/json/object.hpp>

#include "daemon/doors/http/activity.hpp"
#include "daemon/doors/http/feedback_marks.hpp"
#include "daemon/doors/http/history.hpp"
#include "daemon/doors/http/prometheus.hpp"
#include "daemon/doors/http/text.hpp"
#include "daemon/doors/http/threshold_forecast.hpp"

namespace junkd::http {
namespace {

using namespace std::chrono_literals;

constexpr Time noon = std::chrono::sys_days(2026y / 3 / 1) + 12h;
const Envelope envelope{"milter", "4ABC", "alice@example.test"};

std::string mail_about(const std::string& subject) { return "Subject: " + subject + "\n\n" + subject + "\n"; }

TEST(ConsoleHistory, KeepsTheNewestWithinItsCapacity) {
  History history(noon);
  for (const char* subject : {"one", "two", "three"}) history.add(mail_about(subject), envelope, {}, noon, 2);

  const auto kept = history.newest_first();
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(kept[0]->headline().subject, "three");
  EXPECT_EQ(history.find(kept[1]->id)->headline().subject, "two");
  EXPECT_THROW(std::ignore = history.find(kept[1]->id - 1), Error);

  history.add(mail_about("four"), envelope, {}, noon, 0);
  EXPECT_TRUE(history.newest_first().empty());
}

TEST(ConsoleHistory, KeepsWithinItsBytes) {
  History history(noon);
  const std::string large = mail_about("large") + std::string(60'000, 'x');
  history.add(mail_about("first"), envelope, {}, noon, 1000);
  const History::Entry being_shown = history.newest_first().front();
  for (int i = 0; i < 1000; ++i) history.add(large, envelope, {}, noon, 1000);

  const std::size_t bytes = history.newest_first().size() * large.size();
  EXPECT_LE(bytes, History::max_bytes);
  EXPECT_GT(bytes, History::max_bytes * 3 / 4);
  EXPECT_EQ(being_shown->text.kept, mail_about("first"));
}

TEST(ConsoleHistory, SearchesDecodedHeadersInAnyCase) {
  History history(noon);
  history.add("FROM: Ada <ada@post.example>\nSubject: =?UTF-8?Q?=C3=9Cber_uns?=\n\nbody", envelope, {}, noon,
              1);
  const RecentMessage& message = *history.newest_first().front();
  EXPECT_TRUE(message.mentions({folded("üBER"), "ada@", "4abc", "alice"}));
  EXPECT_FALSE(message.mentions({"ada@", "body"}));
}

TEST(ConsoleMarks, FollowFeedbackOnTheDeliveredCopyAndStayBounded) {
  FeedbackMarks marks({});
  const auto teach = [&](const std::string& message, std::optional<Label> label) {
    marks.note({.items = {{message, label}}, .user = "alice"}, {.items = {{}}, .batch = 7}, 2);
  };
  teach("Delivered-To: alice@example.test\r\nSubject: one\r\n\r\none\r\n", Label::spam);
  ASSERT_TRUE(marks.find(mail_about("one")));
  EXPECT_EQ(marks.find(mail_about("one"))->label, Label::spam);

  teach(mail_about("two"), Label::ham);
  teach(mail_about("three"), Label::ham);
  teach(mail_about("three"), std::nullopt);
  EXPECT_FALSE(marks.find(mail_about("one")));
  EXPECT_TRUE(marks.find(mail_about("two")));
  EXPECT_FALSE(marks.find(mail_about("three")));
}

TEST(ConsoleActivity, SumsMinutesIntoPeriods) {
  Activity activity;
  for (const auto offset : {-61min, -60min, -1min, 0min, 9min}) {
    activity.count_scan("milter", Verdict::spam, 1ms, noon + offset);
  }
  std::vector<std::uint64_t> spam;
  for (const auto& period : activity.timeline(30min, 3, noon + 10min)) {
    spam.push_back(period.verdicts[static_cast<std::size_t>(Verdict::spam)]);
  }
  EXPECT_EQ(spam, (std::vector<std::uint64_t>{1, 1, 2}));
}

TEST(Prometheus, ReportsCountsLatencyAndTheCluster) {
  Activity activity;
  activity.count_scan("milter", Verdict::ham, 80us, noon);
  activity.count_scan("spamd", Verdict::error, 1min, noon);
  activity.count_lessons({.items = {{"", Label::spam}}}, {});
  activity.count_lessons({.items = {{}, {}}}, {.failure = Error(Fault::io, "full")});
  const std::string text = prometheus_text(
      activity.totals(),
      {.ready = true, .corrections_to_ham = 3, .cluster = ClusterStatus{.outbox = 4, .lag = 5}});

  for (const std::string line :
       {R"(messages_total{door="milter",verdict="ham"} 1)", R"(scan_duration_seconds_bucket{le="5e-05"} 0)",
        R"(scan_duration_seconds_bucket{le="2.5"} 1)", R"(scan_duration_seconds_bucket{le="+Inf"} 2)",
        R"(errors_total{during="scan"} 1)", R"(errors_total{during="learn"} 2)",
        R"(taught_total{as="spam"} 1)", R"(corrections{to="ham"} 3)", "ready 1", "cluster_outbox_entries 4",
        "cluster_lag_entries 5"}) {
    EXPECT_NE(text.find("\njunkd_" + line + "\n"), std::string::npos) << line;
  }
}

// 90% of the spam and 5% of the good mail score high.
std::vector<ScoredLesson> worked_case(int hundreds) {
  std::vector<ScoredLesson> scores;
  for (int i = 0; i < 100 * hundreds; ++i) {
    scores.push_back({Label::spam, i % 100 < 90 ? 20.0 : -20.0});
    scores.push_back({Label::ham, i % 100 < 5 ? 20.0 : -20.0});
  }
  return scores;
}

TEST(ThresholdForecast, SpeaksOfAThousandMessages) {
  auto forecast =
      threshold_forecast({.sorted_mail = worked_case(3), .corrections = {{Label::ham, 30}}}, 0.9, 0.02);
  EXPECT_NEAR(forecast["of_thousand"].at("caught").as_double(), 18, 1e-9);
  EXPECT_NEAR(forecast["of_thousand"].at("missed").as_double(), 2, 1e-9);
  EXPECT_NEAR(forecast["of_thousand"].at("wrongly_tagged").as_double(), 49, 1e-9);
  EXPECT_NEAR(forecast["of_thousand"].at("delivered").as_double(), 931, 1e-9);
  EXPECT_NEAR(forecast["tag_is_right"].as_double(), 0.269, 0.001);
  EXPECT_TRUE(forecast["enough"].as_bool());
  EXPECT_FALSE(forecast["biased"].as_bool());
}

TEST(ThresholdForecast, AdmitsTooLittleOrBiasedData) {
  EXPECT_TRUE(threshold_forecast({}, 0.9, 0.5)["of_thousand"].is_null());
  EXPECT_FALSE(threshold_forecast({.sorted_mail = worked_case(1)}, 0.9, 0.5)["enough"].as_bool());
  EXPECT_TRUE(threshold_forecast({.corrections = worked_case(3)}, 0.9, 0.5)["biased"].as_bool());
}

}  // namespace
}  // namespace junkd::http
