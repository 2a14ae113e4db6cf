#include <gtest/gtest.h>

#include "daemon/cli/doctor/checks.hpp"

namespace junkd::doctor {
namespace {

constexpr Time now{std::chrono::days(20'000)};

Status healthy() {
  Status status;
  status.ready = true;
  status.scanned = 50'000;
  status.last_feedback = now - std::chrono::hours(3);
  status.cluster = ClusterStatus{.connected = true, .lag = 2, .seconds_since_sync = 1};
  return status;
}

void expect_one_mistake(const Status& status, std::string_view text) {
  Findings findings;
  check_status(status, now, findings);
  std::erase_if(findings.all, [](const Finding& finding) { return finding.kind != Finding::Kind::mistake; });
  ASSERT_EQ(findings.all.size(), 1U);
  EXPECT_NE(findings.all[0].text.find(text), std::string::npos) << findings.all[0].text;
  EXPECT_FALSE(findings.all[0].cure.empty());
}

TEST(DoctorTest, AHealthySiteHasNothingToMend) {
  Findings findings;
  check_status(healthy(), now, findings);
  ASSERT_EQ(findings.all.size(), 3U);
  for (const Finding& finding : findings.all) EXPECT_EQ(finding.kind, Finding::Kind::ok) << finding.text;
}

TEST(DoctorTest, FindsFeedbackThatNeverArrives) {
  Status status = healthy();
  status.last_feedback.reset();
  expect_one_mistake(status, "never arrived");
}

TEST(DoctorTest, FindsAnUnusableDatabase) {
  Status status = healthy();
  status.problem = "disk is full";
  expect_one_mistake(status, "disk is full");
}

TEST(DoctorTest, FindsALostCluster) {
  Status status = healthy();
  status.cluster = ClusterStatus{.outbox = 7, .problem = "connection refused"};
  expect_one_mistake(status, "outbox 7): connection refused");
}

TEST(DoctorTest, FindsAHostThatLagsBehind) {
  Status status = healthy();
  status.cluster->seconds_since_sync = 600;
  expect_one_mistake(status, "behind the cluster (lag 2");
}

}  // namespace
}  // namespace junkd::doctor
