#include <gtest/gtest.h>
#include <zlib.h>

#include "daemon/doors/spamd/session.hpp"
#include "tests/daemon/doors/scripted_scanner.hpp"

namespace junkd::spamd {
namespace {

using namespace std::string_literals;
using Outcome = TeachReport::Outcome;

constexpr const char* mail = "Subject: Hi\n\nText\n";
constexpr const char* tags =
    "X-Spam-Flag: YES\nX-Junkd: spam; p=0.9900\nX-Spam-Level: *******\n"
    "X-Spam-Status: Yes, score=7.4 required=5.0 tests=JUNKD_SPAM\n";

std::string request(const std::string& first_line, const std::string& message = mail,
                    const std::string& headers = {}) {
  return first_line + "\r\n" + headers + "Content-length: " + std::to_string(message.size()) + "\r\n\r\n" +
         message;
}

std::string spam_reply(const std::string& body) {
  return "SPAMD/1.1 0 EX_OK\r\nContent-length: " + std::to_string(body.size()) +
         "\r\nSpam: True ; 7.4 / 5.0\r\n\r\n" + body;
}

std::string deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  compress2(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
            text.size(), 1);
  return bytes.substr(0, size);
}

// The parameter is the size of the pieces in which the input arrives.
class Spamd : public testing::TestWithParam<std::size_t>, public ScriptedScanner {
 protected:
  Session open(const Peer& peer) {
    return {{scanner(), [this](std::string_view, std::string_view) { return Explanation{judgement}; },
             [this](TeachRequest lesson, const std::function<void(TeachReport)>& done) {
               lessons.push_back(std::move(lesson));
               done(report);
             }},
            peer};
  }

  std::string ask(const std::string& input, const Peer& peer = {"127.0.0.1"}) {
    Session session = open(peer);
    Transcript transcript = converse(session, input, GetParam());
    half_close(session, transcript);
    return transcript.reply;
  }

  // The status code, provided that the reply is nothing but a status line.
  int refusal(const std::string& input, const Peer& peer = {"127.0.0.1"}) {
    const std::string reply = ask(input, peer);
    EXPECT_EQ(reply.find("\r\n") + 2, reply.size()) << reply;
    return std::stoi(reply.substr(reply.find(' ')));
  }

  TeachReport report{.items = {{Outcome::learnt}}};
  std::vector<TeachRequest> lessons;
};

INSTANTIATE_TEST_SUITE_P(WholeAndInPieces, Spamd, testing::Values(whole, 1));

TEST_P(Spamd, AnswersEachVerbAsSpamcParsesIt) {
  EXPECT_EQ(ask("PING SPAMC/1.5\r\n\r\n"), "SPAMD/1.5 0 PONG\r\n");
  EXPECT_EQ(ask("SKIP SPAMC/1.5\r\n\r\n"), "");
  EXPECT_TRUE(scans.empty());
  EXPECT_EQ(ask(request("CHECK SPAMC/1.5")), "SPAMD/1.1 0 EX_OK\r\nSpam: True ; 7.4 / 5.0\r\n\r\n");
  EXPECT_EQ(ask(request("SYMBOLS SPAMC/1.5")), spam_reply("JUNKD_SPAM"));
  EXPECT_EQ(ask(request("PROCESS SPAMC/1.5")), spam_reply(tags + "Subject: Hi\n\nText\n"s));
  EXPECT_EQ(ask(request("HEADERS SPAMC/1.5")), spam_reply(tags + "Subject: Hi\n\n"s));
  EXPECT_NE(ask(request("REPORT SPAMC/1.5")).find("\r\n\r\nVerdict: spam\n"), std::string::npos);
  EXPECT_EQ(ask(request("REPORT_IFSPAM SPAMC/1.5")), ask(request("REPORT SPAMC/1.5")));
  judgement = judged(Verdict::ham, 0.001);
  EXPECT_EQ(ask(request("REPORT_IFSPAM SPAMC/1.5")),
            "SPAMD/1.1 0 EX_OK\r\nContent-length: 0\r\nSpam: False ; -4.1 / 5.0\r\n\r\n");
}

TEST_P(Spamd, GivesOldClientsSuchAsEximNoLength) {
  const std::string head = "SPAMD/1.1 0 EX_OK\r\nSpam: True ; 7.4 / 5.0\r\n\r\n";
  EXPECT_TRUE(ask(request("REPORT SPAMC/1.2")).starts_with(head + "Verdict"));
  EXPECT_EQ(ask(request("SYMBOLS SPAMC/1.2")), head + "JUNKD_SPAM\r\n");
  EXPECT_EQ(ask(request("PROCESS SPAMC/1.2")), ask(request("PROCESS SPAMC/1.5")));
}

TEST_P(Spamd, HeadersEndWhereSpamcTakesTheBodyToBegin) {
  EXPECT_EQ(ask(request("HEADERS SPAMC/1.5", "To: a\n\r\nOne\n\nTwo\n")),
            spam_reply(tags + "To: a\n\r\nOne\n\n"s));
}

TEST_P(Spamd, ReadsRequestHeadersInAnyCaseAndPassesOverUnknownOnes) {
  ask("CHECK SPAMC/1.5\nX-Other: 1\nUSER: Alice\ncontent-LENGTH:  2 \n\nab");
  EXPECT_EQ(scans.at(0).message, "ab");
  EXPECT_EQ(scans.at(0).envelope.recipient, "Alice");
}

TEST_P(Spamd, InflatesACompressedMessage) {
  EXPECT_EQ(ask(request("PROCESS SPAMC/1.5", deflated(mail), "Compress: zlib\r\n")),
            ask(request("PROCESS SPAMC/1.5")));
}

TEST_P(Spamd, WithoutALengthTheMessageEndsWithTheInput) {
  const std::string large = mail + std::string(largest_inline_scan, 'x');
  for (const std::string& message : {""s, std::string(mail), large}) {
    EXPECT_EQ(ask("PROCESS SPAMC/1.4\r\n\r\n" + message), ask(request("PROCESS SPAMC/1.4", message)));
  }
  EXPECT_EQ(ask("PROCESS SPAMC/1.4\r\nCompress: zlib\r\n\r\n" + deflated(mail)),
            ask(request("PROCESS SPAMC/1.4")));
}

TEST_P(Spamd, GivesEximAReportInAscii) {
  judgement.reason = "é€\xFF";
  EXPECT_NE(ask(request("REPORT SPAMC/1.2")).find("(<U+00E9><U+20AC>?)"), std::string::npos);
  EXPECT_NE(ask(request("REPORT SPAMC/1.5")).find(judgement.reason), std::string::npos);
}

TEST_P(Spamd, RefusesBadRequestsWithoutScanning) {
  const std::string zlib = "Compress: zlib\r\n";
  for (const std::string& input :
       {"HELO there\r\n"s, "CHECK\r\n"s, "CHECK SPAMC/1.x\r\n"s, "CHECK SPAMC/1.5\r\nUser: a"s,
        "CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n"s,
        "CHECK SPAMC/1.5\r\nContent-length: 99999999999999999999\r\n\r\n"s,
        "CHECK SPAMC/1.5\r\nContent-length: 5\r\n\r\nText"s, "CHECK SPAMC/1.5\r\nno colon\r\n"s,
        std::string(largest_request_head + 1, 'x'), request("CHECK SPAMC/1.5", mail, "Compress: lzma\r\n")}) {
    EXPECT_EQ(refusal(input), EX_PROTOCOL) << input;
  }
  for (const std::string& input :
       {"CHECK SPAMC/1.5\r\nContent-length: 67108865\r\n\r\n"s, request("CHECK SPAMC/1.5", mail, zlib),
        request("CHECK SPAMC/1.5", deflated(mail).substr(0, 9), zlib),
        request("CHECK SPAMC/1.5", deflated(mail) + "more", zlib)}) {
    EXPECT_EQ(refusal(input), EX_DATAERR) << input;
  }
  EXPECT_TRUE(scans.empty());
}

TEST_P(Spamd, RefusesMoreThanWasAnnouncedExceptAnEmptyLine) {
  const auto reply_to = [&](const char* surplus) {
    Session session = open({});
    return converse(session, request("PROCESS SPAMC/1.5") + surplus, whole).reply;
  };
  EXPECT_TRUE(reply_to("More\n").starts_with("SPAMD/1.0 76 "));
  EXPECT_TRUE(reply_to("\r\n").starts_with("SPAMD/1.1 0 "));
}

TEST_P(Spamd, TellIsOnlyForTheClientsThatASettingNames) {
  const std::string tell = request("TELL SPAMC/1.5", mail, "Message-class: spam\r\nSet: local\r\n");
  EXPECT_EQ(refusal(tell), EX_NOPERM);
  settings->spamd_tell_from = {"192.0.2.0/25"};
  EXPECT_EQ(refusal(tell, {"192.0.2.128"}), EX_NOPERM);
  EXPECT_EQ(refusal(tell, {.uid = 0}), EX_NOPERM);
  EXPECT_TRUE(lessons.empty());
  ask(tell, {"192.0.2.127"});
  settings->spamd_tell_from = {"local"};
  EXPECT_EQ(refusal(tell), EX_NOPERM);
  ask(tell, {.uid = 0});
  EXPECT_EQ(lessons.size(), 2U);
}

TEST_P(Spamd, TellSaysWhatChanged) {
  settings->spamd_tell_from = {"127.0.0.1"};
  const auto tell = [](const std::string& headers) { return request("TELL SPAMC/1.5", mail, headers); };
  const std::string ham = tell("Message-class: ham\r\nSet: local, remote\r\n");
  EXPECT_EQ(ask(ham), "SPAMD/1.1 0 EX_OK\r\nDidSet: local\r\n\r\n");
  EXPECT_EQ(lessons.back().items.at(0).label, Label::ham);
  EXPECT_EQ(lessons.back().items.at(0).message, mail);
  report.items[0].outcome = Outcome::already_known;
  EXPECT_EQ(ask(ham), "SPAMD/1.1 0 EX_OK\r\n\r\n");
  report.items[0].outcome = Outcome::forgotten;
  EXPECT_EQ(ask(tell("Message-class: ham\r\nRemove: local\r\n")),
            "SPAMD/1.1 0 EX_OK\r\nDidRemove: local\r\n\r\n");
  EXPECT_EQ(lessons.back().items.at(0).label, std::nullopt);
  EXPECT_EQ(ask(tell("Message-class: spam\r\nSet: remote\r\n")), "SPAMD/1.1 0 EX_OK\r\n\r\n");
  EXPECT_EQ(lessons.size(), 3U);
  EXPECT_EQ(refusal(tell("Set: local\r\n")), EX_USAGE);
  EXPECT_EQ(refusal(tell("Message-class: ham\r\nSet: local\r\nRemove: local\r\n")), EX_USAGE);
  report.failure = Error(Fault::io, "the disk\nis full");
  EXPECT_EQ(refusal(ham), EX_IOERR);
}

TEST_P(Spamd, AServiceAccountTeachesTheWholeSite) {
  settings->spamd_tell_from = {"127.0.0.1"};
  for (const auto& [sent, taught] : {std::pair{"vmail", ""},
                                     {"root", ""},
                                     {"debian-spamd", ""},
                                     {"default", ""},
                                     {"alice", "alice"},
                                     {"root@example.test", "root@example.test"}}) {
    ask(request("TELL SPAMC/1.5", mail, "Message-class: spam\r\nSet: local\r\nUser: "s + sent + "\r\n"));
    EXPECT_EQ(lessons.back().user, taught);
  }
}

TEST(Network, HoldsTheAddressesUnderItsPrefix) {
  EXPECT_TRUE(network_contains("2001:db8::/33", "2001:db8:7fff::1"));
  EXPECT_FALSE(network_contains("2001:db8::/33", "2001:db8:8000::1"));
  EXPECT_TRUE(network_contains("::1", "0:0::1"));
  EXPECT_FALSE(network_contains("0.0.0.0/0", "::1"));
  EXPECT_FALSE(network_contains("0.0.0.0/0", ""));
  for (const char* bad :
       {"", "localhost", "192.0.2", "192.0.2.0/", "192.0.2.0/33", "::/129", "::/8x", "::/-1"}) {
    EXPECT_FALSE(is_network(bad)) << bad;
  }
}

}  // namespace
}  // namespace junkd::spamd
