#include <gtest/gtest.h>

#include <algorithm>

#include "daemon/doors/milter/session.hpp"
#include "tests/daemon/doors/scripted_scanner.hpp"

namespace junkd::milter {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

constexpr std::uint32_t all_actions = 0x1FF;
constexpr std::uint32_t all_options = 0x1FFFFF;

// In `text`, '|' stands for NUL.
std::string packet(char command, std::string text = {}) {
  std::ranges::replace(text, '|', '\0');
  return number(text.size() + 1) + command + text;
}

std::string offer(std::uint32_t version, std::uint32_t actions, std::uint32_t options) {
  return number(13) + 'O' + number(version) + number(actions) + number(options);
}

// Each packet as its letter, its index if it has one, and its strings with '|' for NUL.
Lines decode(std::string_view bytes) {
  Lines lines;
  PacketReader reader;
  while (auto reply = reader.next(bytes)) {
    std::string line(1, static_cast<char>(reply->command));
    if (line == "m") line += std::to_string(take_number(reply->data));
    if (!reply->data.empty()) line.append(" ").append(reply->data);
    std::ranges::replace(line, '\0', '|');
    lines.push_back(line);
  }
  EXPECT_EQ(reader.bytes_held(), 0U);
  return lines;
}

std::string envelope() { return packet('M', "<a@b.example>|") + packet('R', "<alice@example.test>|"); }
std::string content() { return packet('L', "Subject| Hi|") + packet('N') + packet('B', "Text\r\n"); }
std::string end() { return packet('E'); }
Lines spam_tags() { return {"h X-Spam-Flag| YES|", "h X-Junkd| spam; p=0.9900|", "c"}; }

// The parameter is the size of the pieces in which the input arrives.
class Milter : public testing::TestWithParam<std::size_t>, public ScriptedScanner {
 protected:
  struct Agreed {
    std::uint32_t version, actions, options;
    std::string macros;
  };

  Agreed negotiate(std::uint32_t version = 6, std::uint32_t actions = all_actions,
                   std::uint32_t options = all_options) {
    const std::string reply = converse(session, offer(version, actions, options), GetParam()).reply;
    EXPECT_EQ(reply.at(4), 'O');
    std::string_view data = std::string_view(reply).substr(5);
    return {take_number(data), take_number(data), take_number(data), std::string(data)};
  }

  Lines say(const std::string& input) { return decode(converse(session, input, GetParam()).reply); }

  Session session{scanner()};
};

INSTANTIATE_TEST_SUITE_P(WholeAndInPieces, Milter, testing::Values(whole, 1, 7));

TEST_P(Milter, NeverAnswersAboveTheOffer) {
  for (const auto& [version, options] :
       {std::pair{2U, 0x7FU}, {3, 0x17F}, {4, 0x37F}, {6, all_options}, {9, ~0U}}) {
    for (const std::uint32_t actions : {0x1U, 0x3FU, all_actions}) {
      const Agreed agreed = negotiate(version, actions, options);
      EXPECT_EQ(agreed.version, std::min(version, 6U));
      EXPECT_EQ(agreed.actions, actions & 0x131);
      EXPECT_EQ(agreed.options & ~(options & all_options), 0U);
      EXPECT_EQ(agreed.options & 0x3C, 0U) << "the envelope, the headers and the body are needed";
      EXPECT_EQ(agreed.macros.empty(), actions != all_actions);
    }
  }
}

TEST_P(Milter, AsksForTheLoginAtMailAndTheQueueIdAtTheEnd) {
  EXPECT_EQ(negotiate().macros, number(2) + "i {auth_authen} {auth_type}\0"s + number(5) + "i\0"s);
}

TEST_P(Milter, RepliesOnlyAtTheEndWhereThatWasAgreed) {
  negotiate();
  EXPECT_EQ(say(packet('D', "Cj|mx|") + packet('C', "host|U") + packet('H', "host|") + packet('U', "XYZZY|") +
                envelope() + packet('T') + content()),
            Lines{});
  EXPECT_EQ(say(end()), spam_tags());
  EXPECT_EQ(scans.at(0).message, "Subject: Hi\r\n\r\nText\r\n");
}

TEST_P(Milter, RepliesToEachStepInVersion2) {
  negotiate(2, all_actions, 0x7F);
  EXPECT_EQ(say(packet('D', "M") + envelope() + packet('L', "Subject|Hi|") + packet('L', "To|\tx|") +
                packet('B', "Text\r\n") + end() + packet('A')),
            (Lines{"c", "c", "c", "c", "c", "h X-Spam-Flag|YES|", "h X-Junkd|spam; p=0.9900|", "c"}));
  EXPECT_EQ(scans.at(0).message, "Subject: Hi\r\nTo:\tx\r\n\r\nText\r\n");
}

TEST_P(Milter, RebuildsHeadersByteForByte) {
  negotiate();
  say(envelope() + packet('L', "A|tight|") + packet('L', "B|\ttab |") + packet('L', "C|\n fold\n\tmore|") +
      packet('L', "D||") + packet('L', "E| ended\r\n too\r\n|") + packet('N') + packet('B', "one\r") +
      packet('E', "\ntwo"));
  EXPECT_EQ(scans.at(0).message,
            "A:tight\r\nB:\ttab \r\nC:\r\n fold\r\n\tmore\r\nD:\r\nE: ended\r\n too\r\n\r\none\r\ntwo");
}

std::string from_stalwart() {
  return packet('D', "C{daemon_name}|Stalwart v0.16.0|") + packet('C', "host|U");
}

TEST_P(Milter, ReadsTheWholeMessageThatStalwartSendsAsTheBody) {
  settings->subject_tag = "[SPAM]";
  negotiate(6, 0xFF, 0x42);
  say(from_stalwart());
  for (const char* top : {"", "no header\r\n"}) {
    const std::string raw =
        top + "To:\ta\r\n b \r\nSubject: \xE9\r\nX-Junkd: x\r\n\r\nTo: a\r\n\r\nText\r\n"s;
    say(envelope() + packet('L', "To|a\r\n b|") + packet('L', "Subject||") + packet('L', "X-Junkd|x|") +
        packet('B', raw.substr(0, 40)) + packet('B', raw.substr(40)));
    EXPECT_EQ(say(end()), (Lines{"m1 X-Junkd||", "h X-Spam-Flag|YES|", "h X-Junkd|spam; p=0.9900|", "c"}));
    EXPECT_EQ(scans.back().message, raw);
  }
}

TEST_P(Milter, KeepsTheHeadersIfStalwartSendsOnlyTheBody) {
  negotiate(6, 0xFF, 0x42);
  say(from_stalwart() + envelope() + packet('L', "To|ann|") + packet('B', "To you\r\n\r\nTo: ann\r\n") +
      end());
  EXPECT_EQ(scans.at(0).message, "To: ann\r\n\r\nTo you\r\n\r\nTo: ann\r\n");
}

TEST_P(Milter, ABodyThatRepeatsTheHeadersIsTextFromAnyOtherServer) {
  negotiate();
  say(packet('D', "C{daemon_name}|stalwart.example|") + envelope() + packet('L', "Subject| Hi|") +
      packet('B', "Subject: Hi\r\n\r\nText\r\n") + end());
  EXPECT_EQ(scans.at(0).message, "Subject: Hi\r\n\r\nSubject: Hi\r\n\r\nText\r\n");
}

TEST_P(Milter, TakesAHeaderOfOver64KiB) {
  negotiate();
  EXPECT_EQ(say(envelope() + packet('L', "To|" + std::string(102'400, 'x') + '|') + end()), spam_tags());
}

TEST_P(Milter, RemovesForgedHeadersFromTheLastToTheFirstAndNeverScoresThem) {
  negotiate();
  EXPECT_EQ(say(envelope() + packet('L', "X-Spam-Flag| NO|") + packet('L', "x-junkd| ham|") +
                packet('L', "x-SPAM-flag| NO|") + packet('L', "X-Spam-Flag ||") + content() + end()),
            (Lines{"m3 X-Spam-Flag||", "m2 X-Spam-Flag||", "m1 X-Spam-Flag||", "m1 X-Junkd||",
                   "h X-Spam-Flag| YES|", "h X-Junkd| spam; p=0.9900|", "c"}));
  EXPECT_EQ(scans.at(0).message, "Subject: Hi\r\n\r\nText\r\n");
}

TEST_P(Milter, OnlyCleansAuthenticatedMailAndOnlyForThatMessage) {
  settings->subject_tag = "[SPAM]";
  negotiate();
  const std::string login = packet('D', "M{auth_authen}|alice|");
  EXPECT_EQ(say(login + envelope() + packet('L', "X-Spam-Flag| YES|") + content() + end()),
            (Lines{"m1 X-Spam-Flag||", "c"}));
  EXPECT_TRUE(scans.empty());
  say(envelope() + content() + end());
  say(login + envelope() + packet('A') + envelope() + content() + end());
  say(login + envelope() + packet('D', "M{auth_authen}||") + envelope() + content() + end());
  EXPECT_EQ(scans.size(), 3U);
  settings->scan_authenticated = true;
  say(login + envelope() + content() + end());
  EXPECT_EQ(scans.size(), 4U);
}

TEST_P(Milter, SkipsABodyThatItWillNotReadWhereRepliesAreDue) {
  negotiate(6, all_actions, all_options & ~0x80000U);
  EXPECT_EQ(say(envelope() + content()), Lines{"c"});
  EXPECT_EQ(say(packet('D', "Mauth_type|PLAIN|") + envelope() + content() + end()), (Lines{"s", "c"}));
}

TEST_P(Milter, NothingOfOneMessageReachesTheNext) {
  negotiate();
  const std::string stale =
      packet('D', "Mi|OLD|") + envelope() + packet('L', "X-Junkd| x|") + packet('B', "old");
  for (const std::string& between :
       {packet('A') + packet('A'), packet('K') + packet('C', "h|U"), end(), ""s}) {
    say(stale + between);
    EXPECT_EQ(say(envelope() + content() + end()), spam_tags());
    EXPECT_EQ(scans.back().message, "Subject: Hi\r\n\r\nText\r\n");
    EXPECT_EQ(scans.back().envelope.queue_id, "");
  }
}

TEST_P(Milter, TakesTheLatestQueueIdAndASoleRecipient) {
  negotiate();
  say(packet('D', "Mi|FIRST|") + envelope() + content() + packet('D', "E{i}|LAST|") + end());
  say(packet('M', "|") + packet('R', "bob@example.test|NOTIFY=NEVER|") + end());
  say(envelope() + packet('R', "<bob@example.test>|") + packet('R', "<alice@example.test>|") + end());
  EXPECT_EQ(scans.at(0).envelope.queue_id, "LAST");
  EXPECT_EQ(scans.at(0).envelope.recipient, "alice@example.test");
  EXPECT_EQ(scans.at(1).envelope.recipient, "bob@example.test");
  EXPECT_EQ(scans.at(2).envelope.recipient, "");
}

TEST_P(Milter, TagsTheSubjectOrAddsOne) {
  settings->subject_tag = "[SPAM]";
  negotiate();
  EXPECT_EQ(say(envelope() + packet('L', "subject| a\n b|") + end()).at(0), "m1 Subject| [SPAM] a\n b|");
  EXPECT_EQ(say(envelope() + end()).at(0), "h Subject| [SPAM]|");
  EXPECT_EQ(say(envelope() + packet('L', "Subject| [SPAM] a|") + end()), spam_tags());
  negotiate(2, all_actions, 0x7F);
  EXPECT_EQ(say(packet('L', "Subject|a|") + end()).at(1), "m1 Subject|[SPAM] a|");
}

TEST_P(Milter, QuarantinesAndRejectsFromTheirThresholds) {
  settings->quarantine_threshold = 0.95;
  settings->reject_threshold = 0.999;
  negotiate();
  EXPECT_EQ(say(envelope() + end()),
            (Lines{"h X-Spam-Flag| YES|", "h X-Junkd| spam; p=0.9900|", "q junkd: spam|", "c"}));
  judgement = judged(Verdict::spam, 0.9999);
  EXPECT_EQ(say(envelope() + end()), Lines{"y 550 5.7.1 Message rejected as spam|"});
}

TEST_P(Milter, MakesNoEditThatWasNotOffered) {
  settings->subject_tag = "[SPAM]";
  settings->quarantine_threshold = 0.95;
  negotiate(6, 0);
  EXPECT_EQ(say(envelope() + packet('L', "X-Junkd| x|") + content() + end()), Lines{"c"});
}

TEST_P(Milter, ScansALargeMessageOffTheNetworkThreadAndGoesOnAfterIt) {
  negotiate();
  const std::string chunk = packet('B', std::string(65535, 'x'));
  const Transcript transcript = converse(
      session, envelope() + packet('L', "X-Junkd| x|") + chunk + chunk + end() + packet('A') + packet('Q'),
      GetParam());
  EXPECT_EQ(transcript.jobs, 1);
  EXPECT_EQ(decode(transcript.reply).at(0), "m1 X-Junkd||");
  EXPECT_EQ(decode(transcript.reply).size(), 4U);
  EXPECT_TRUE(transcript.closed);
}

TEST_P(Milter, ScansASmallMessageAtOnce) {
  negotiate();
  EXPECT_EQ(converse(session, envelope() + content() + end(), GetParam()).jobs, 0);
}

TEST_P(Milter, ExpectsSilenceUntilTheContentComes) {
  negotiate();
  EXPECT_FALSE(session.busy());
  say(envelope());
  EXPECT_TRUE(session.busy() && session.peer_may_be_receiving());
  say(content());
  EXPECT_TRUE(session.busy() && !session.peer_may_be_receiving());
  say(end());
  EXPECT_FALSE(session.busy());
}

TEST_P(Milter, RefusesWhatIsNotTheProtocol) {
  const std::string agreed = offer(6, all_actions, all_options);
  for (const std::string& input :
       {"GET / HTTP/1.1\r\n"s, number(0), envelope(), offer(1, 0, 0), packet('O', "short"),
        agreed + number(largest_packet + 1), agreed + packet('?'), agreed + packet('L', "Name|unended"),
        agreed + packet('D'), agreed + packet('R')}) {
    Session fresh(scanner());
    EXPECT_THROW(converse(fresh, input, GetParam()), Error) << testing::PrintToString(input);
  }
}

}  // namespace
}  // namespace junkd::milter
