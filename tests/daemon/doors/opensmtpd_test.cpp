#include <gtest/gtest.h>

#include <utility>

#include "daemon/doors/opensmtpd/filter.hpp"
#include "tests/daemon/doors/scripted_scanner.hpp"

namespace junkd::opensmtpd {
namespace {

using Lines = std::vector<std::string>;

std::string report(const std::string& event, const std::string& rest, const std::string& version = "0.7") {
  return "report|" + version + "|1.5|smtp-in|" + event + "|" + rest + "\n";
}

std::string prefixed(const std::string& prefix, const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(prefix).append(line).append("\n");
  return text;
}

std::string data(const std::string& id, const Lines& lines) {
  return prefixed("filter|0.7|1.5|smtp-in|data-line|" + id + "|t|", lines);
}

std::string echo(const std::string& id, const Lines& lines) {
  return prefixed("filter-dataline|" + id + "|t|", lines);
}

std::string tags(const std::string& id) { return echo(id, {"X-Spam-Flag: YES", "X-Junkd: spam; p=0.9900"}); }

std::string commit(const std::string& id) { return "filter|0.7|1.5|smtp-in|commit|" + id + "|t|\n"; }

// The parameter is the size of the pieces in which the input arrives.
class OpenSmtpd : public testing::TestWithParam<std::size_t>, public ScriptedScanner {
 protected:
  std::string say(std::string_view input) {
    for (; !input.empty(); input.remove_prefix(std::min(GetParam(), input.size()))) {
      filter.receive(input.substr(0, GetParam()));
    }
    return std::exchange(output, {});
  }

  std::string output;
  Filter filter{scanner(), [this](std::string_view bytes) { output += bytes; }};
};

INSTANTIATE_TEST_SUITE_P(WholeAndInPieces, OpenSmtpd, testing::Values(whole, 1));

TEST_P(OpenSmtpd, RegistersWhenTheConfigurationEndsAndPassesOverTheUnknown) {
  EXPECT_EQ(say("config|smtpd-version|7.8.0\n\nnews|1\n" + report("tx-novel", "a|1")), "");
  EXPECT_TRUE(say("config|ready\n").ends_with("register|ready\n"));
}

TEST_P(OpenSmtpd, TagsAMessageAndKeepsItsDotsAndBars) {
  EXPECT_EQ(say(report("tx-begin", "a|Q1") + report("tx-rcpt", "a|Q1|permfail|x@example.test") +
                report("tx-rcpt", "a|Q1|ok|alice@example.test") +
                data("a", {"To: a|b", "x-junkd: ham", "", "..", "..more", "."}) + commit("a")),
            tags("a") + echo("a", {"To: a|b", "", "..", "..more", "."}) + "filter-result|a|t|proceed\n");
  EXPECT_EQ(scans.at(0).message, "To: a|b\nx-junkd: ham\n\n.\n.more\n");
  EXPECT_EQ(scans.at(0).envelope.queue_id, "Q1");
  EXPECT_EQ(scans.at(0).envelope.recipient, "alice@example.test");
}

TEST_P(OpenSmtpd, BreaksALongLineOnlyWhereSmtpdWouldCutIt) {
  const auto x = [](std::size_t count) { return std::string(count, 'x'); };
  const Lines lines = {"", x(1997), x(1998), "."};
  EXPECT_EQ(say(data("a", lines)), tags("a") + echo("a", lines));
  EXPECT_EQ(say(prefixed("filter|0.6|1.5|smtp-in|data-line|b|t|", lines)),
            tags("b") + echo("b", {"", x(1997), x(998), " " + x(997), " xxx", "."}));
}

TEST_P(OpenSmtpd, KeepsInterleavedSessionsApart) {
  EXPECT_EQ(say(data("a", {"To: a"}) + data("b", {"To: b", "."}) + data("a", {"."})),
            tags("b") + echo("b", {"To: b", "."}) + tags("a") + echo("a", {"To: a", "."}));
}

TEST_P(OpenSmtpd, OnlyCleansAuthenticatedMailInEitherVersion) {
  say(report("link-auth", "a|pass|alice") + report("link-auth", "b|alice|pass", "0.6") +
      report("link-auth", "c|fail|x|pass") + report("link-auth", "d|pass|fail", "0.6"));
  for (const char* id : {"a", "b"}) {
    EXPECT_EQ(say(data(id, {"To: a", "X-Spam-Flag: YES", " more", "."})), echo(id, {"To: a", "."}));
  }
  EXPECT_TRUE(scans.empty());
  say(report("link-disconnect", "a"));
  for (const char* id : {"a", "c", "d"}) EXPECT_EQ(say(data(id, {"."})), tags(id) + echo(id, {"."}));
}

TEST_P(OpenSmtpd, RejectsAtCommitAndOnlyThatMessage) {
  settings->reject_threshold = 0.98;
  EXPECT_TRUE(say(data("a", {"To: a", "."}) + commit("a"))
                  .ends_with("filter-result|a|t|reject|550 5.7.1 Message rejected as spam\n"));
  judgement = judged(Verdict::ham, 0.01);
  EXPECT_TRUE(
      say(report("tx-reset", "a|Q1") + data("a", {"To: b", "."}) + commit("a")).ends_with("|proceed\n"));
  EXPECT_EQ(scans.at(1).message, "To: b\n");
}

TEST_P(OpenSmtpd, JudgesWhatItHasWhenMemoryIsShortAndLosesNothing) {
  settings->max_buffer_mb = 1;
  const Lines long_header(1100, "X-Pad: " + std::string(990, 'x'));
  EXPECT_EQ(say(data("a", long_header)), tags("a") + echo("a", long_header));
  EXPECT_EQ(say(data("a", {"X-Spam-Flag: NO", "", "Text", "."})), echo("a", {"", "Text", "."}));
  EXPECT_EQ(scans.size(), 1U);
}

}  // namespace
}  // namespace junkd::opensmtpd
