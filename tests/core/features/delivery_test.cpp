#include <thread>

#include "tests/core/features/reading.hpp"

namespace junkd::reading {
namespace {

const std::string date = "; Mon,  5 Jan 2026 10:00:00 +0000 (UTC)\n";
const std::string postfix =
    "Received: from out.example.org (out.example.org [192.0.2.1])\n\tby mx.example.test "
    "(Postfix) with ESMTP id 4A1B2C3D\n\tfor <bob@example.test>" +
    date;
const std::string dovecot =
    "Received: from mx.example.test ([127.0.0.1])\n\tby mx.example.test with LMTP\n\tid abc\n\t"
    "(envelope-from <ann@example.org>)" +
    date;
const std::string exim =
    "Received: from [192.0.2.1] (helo=out.example.org)\n\tby mx.example.test with esmtp (Exim 4.96)" + date;
const std::string sendmail =
    "Received: from out.example.org\n\tby mx.example.test (8.17.1/8.17.1) with ESMTP id 605A" + date;
const std::string opensmtpd =
    "Received: from out.example.org\n\tby mx.example.test (OpenSMTPD) with ESMTP id 1f" + date;
const std::string senders_hop = "Received: from [198.51.100.7] by out.example.org with ESMTPSA id 77" + date;

const std::string headers =
    "From: Ann B. Smith <ann@example.org>\nTo: bob@example.test,cy@example.test\n"
    "Subject: Lunch\n on Friday\nMessage-ID: <1.abc@example.org>\n";
const std::string body = "\nShall we?\nFrom noon.\n";
const std::string mail = headers + body;

// What Postfix's LMTP and SMTP clients do to long lines.
std::string with_lines_broken(std::string_view message) {
  std::string broken;
  std::size_t column = 0;
  for (const char c : message) {
    if (c != '\n' && column == 998) {
      broken += "\n ";
      column = 1;
    }
    broken += c;
    column = c == '\n' ? 0 : column + 1;
  }
  return broken;
}

TEST(Delivery, WhatAServerPutsOnTopChangesNothing) {
  const std::string delivered =
      "Return-Path: <ann@example.org>\nX-Original-To: b@example.test\nDelivered-To: b@example.test\n";
  const std::string mbox_line = "From ann@example.org Mon Jan  5 10:00:00 2026\n";
  const std::vector<std::string> tops = {
      delivered + postfix,
      delivered + dovecot + postfix,
      mbox_line + delivered + sendmail,
      opensmtpd,
      mbox_line + "X-Envelope-From: <a@example.org>\nX-Envelope-To: b@example.test\n" + exim,
      "X-Mailbox-Line: " + mbox_line,
      "X-Mine: spam\n" + exim,
      "\xEF\xBB\xBF",
      postfix + "Authentication-Results: mx.example.test; dkim=pass\n" + postfix};
  // The message may have come through the same kinds of server before.
  const std::vector<std::string> messages = {mail, senders_hop + mail, postfix + senders_hop + mail,
                                             delivered + dovecot + exim + mail, body};
  for (const auto& sent : messages) {
    for (const auto& top : tops) EXPECT_TRUE(read_alike(sent, top + sent)) << top << sent;
  }
}

TEST(Delivery, TheSendersOwnHopsAreRead) {
  const auto message = postfix + senders_hop + replaced(postfix, "mx.example.test", "inner.example") + mail;
  EXPECT_TRUE(has(message, Field::path, "198.51.100."));
  EXPECT_TRUE(has(message, Field::path, "inner.example"));
  EXPECT_FALSE(has(message, Field::path, "mx.example.test"));
}

TEST(Delivery, LineEndsAndMboxQuotingChangeNothing) {
  for (const auto& message : {mail, headers + multipart("mixed", {html("<p>a\nb"), plain("c\n\nd")})}) {
    EXPECT_TRUE(read_alike(message, replaced(message, "\n", "\r\n")));
    EXPECT_TRUE(read_alike(message, replaced(message, "\nFrom ", "\n>From ") + "\n"));
    EXPECT_TRUE(read_alike(message, message.substr(0, message.size() - 1)));
  }
  EXPECT_TRUE(read_alike(headers, headers + "\n"));
  EXPECT_TRUE(read_alike(headers + "no header\n", headers + "\nno header\n"));
  EXPECT_TRUE(read_alike(headers + "\na\rb\n", headers + "\na b\n"));
  EXPECT_TRUE(read_alike(mail, replaced(mail, "To:", "To :")));
}

TEST(Delivery, BrokenLongLinesChangeNothing) {
  for (const std::size_t size : {997, 998, 999, 1995, 1996, 5000}) {
    const auto line = numbered("word", 1000, " ").substr(0, size);
    const auto message =
        ("Subject: " + line).append("\n\n").append(line).append("\n next\n").append(line) + "\n";
    EXPECT_TRUE(read_alike(message, with_lines_broken(message))) << size;
    EXPECT_TRUE(read_alike(message, replaced(with_lines_broken(message), "\n", "\r\n"))) << size;
  }
}

TEST(Delivery, SendmailsRewritingChangesNothing) {
  EXPECT_TRUE(
      read_alike(mail, replaced(replaced(mail, "Ann B. Smith", "\"Ann B. Smith\""), ",cy", ",\n        cy")));
  const std::string bare = "From: a@example.org\n" + body;
  EXPECT_TRUE(read_alike(bare, sendmail + "Date: Mon, 5 Jan 2026 10:00:00 GMT\n" +
                                   "Message-Id: <202601051000.605A00xY012345@mx.example.test>\n" + bare));
  EXPECT_TRUE(read_alike(bare, "Message-Id: <20260105100000.4A1B2C3D4E@mx.example.test>\n" + bare));
  EXPECT_TRUE(
      read_alike(headers + part("text/plain; charset=utf-8", "caf=C3=A9 cr=\n=C3=A8me", "quoted-printable"),
                 headers + "X-MIME-Autoconverted: from quoted-printable to 8bit\n" + plain("café crème")));
}

TEST(Leaks, VerdictsAndMailboxStateAreNotRead) {
  for (const std::string header : {"X-Spam-Flag: YES",
                                   "x-spam-status: Yes, score=9",
                                   "X-Junkd: spam; p=0.99",
                                   "X-MINE: spam",
                                   "X-Rspamd-Queue-Id: 1",
                                   "X-Bogosity: Spam",
                                   "X-DSPAM-Result: Spam",
                                   "X-Acme-MailScanner: dirty",
                                   "X-Forefront-Antispam-Report: SCL:9",
                                   "X-MS-Exchange-Organization-SCL: 9",
                                   "X-Gmail-Labels: Spam",
                                   "Status: RO",
                                   "X-Status: F",
                                   "X-UID: 7",
                                   "X-Keywords: $Junk",
                                   "X-Mozilla-Status: 0001",
                                   "Deliver-To: Junk",
                                   "X-Apple-MoveToFolder: Junk",
                                   "Content-Length: 9",
                                   "Bcc: d@example.test"}) {
    EXPECT_TRUE(read_alike(mail, (headers + header).append("\n").append(body))) << header;
  }
}

TEST(Leaks, SubjectTagsAreNotRead) {
  for (const std::string tag :
       {"Caution:", "[SPAM]", "***SPAM***", "{Spam?}", "SPAM:", "[Possible spam 7.1]", "Caution: [Junk]"}) {
    EXPECT_TRUE(read_alike(mail, replaced(mail, "Subject:", "Subject: " + tag))) << tag;
  }
  EXPECT_TRUE(read_alike("To: a@b\n" + body, "To: a@b\nSubject: Caution:\n" + body));
  EXPECT_TRUE(has("Subject: [spamassassin-users] hello\n", Field::subject, "spamassassin-users"));
}

TEST(Leaks, DatesAreNotRead) {
  const auto dated =
      "Date: Mon, 5 Jan 2026 10:00:00 +0000\nX-Sent: Mon, 5 Jan 2026 10:00:00\n" + senders_hop + mail;
  EXPECT_TRUE(read_alike(dated, replaced(replaced(dated, "5 Jan 2026 10", "19 Oct 2031 23"), "Mon", "Sun")));
  EXPECT_TRUE(has("Date: 5/1/26\n", Field::mailer, "date:9/9/9"));
}

TEST(Headers, AreReadByName) {
  const auto message =
      "X-Mailer: Bulk 2\nDKIM-Signature: v=1; t=17; d=example.org\nList-Id: =?utf-8?q?caf=C3=A9?=\n" + mail;
  EXPECT_TRUE(has(message, Field::mailer, "x-mailer:bulk"));
  EXPECT_TRUE(has(message, Field::mailer, "order:From To"));
  EXPECT_TRUE(has(message, Field::mailer, "message-id:<9.a"));
  EXPECT_TRUE(has(message, Field::headers, "signed-by:example.org"));
  EXPECT_TRUE(has(message, Field::headers, "list-id:café"));
  EXPECT_TRUE(has(message, Field::addresses, "from:smith"));
  EXPECT_TRUE(has(message, Field::addresses, "to:(2 addresses)"));
  EXPECT_TRUE(has(message, Field::subject, "lunch on"));
  EXPECT_TRUE(has(message, Field::spelling, "subject:Lunc"));
}

TEST(Identity, DiffersWithAnyOfIdAuthorSubjectAndBody) {
  for (const auto* piece : {"1.abc", "ann@", "Lunch", "Shall", "?"}) {
    EXPECT_NE(reader.identify(mail), reader.identify(replaced(mail, piece, "x"))) << piece;
  }
  EXPECT_NE(reader.identify("Subject: ab\n\nc"), reader.identify("Subject: a\n\nbc"));
}

TEST(FeatureReader, TheSeedChangesTheHashesButNotTheTokens) {
  const FeatureReader one({.seed = 1});
  const FeatureReader two({.seed = 2});
  EXPECT_EQ(one.read_with_names(mail).names, two.read_with_names(mail).names);
  for (const auto hash : one.read(mail).hashes) EXPECT_EQ(std::ranges::count(two.read(mail).hashes, hash), 0);
  EXPECT_NE(one.identify(mail), two.identify(mail));
}

const std::string varied =
    senders_hop + "List-Id: <news.example.org>\n" + headers +
    multipart(
        "mixed",
        {html("<p align=left>Straße, pаypаl 你好!<a href='http://example.org/a'>x</a><p hidden>y"),
         part("text/plain; charset=koi8-r", "\xC4\xC1"), part("image/png; name=a.png", "iVBO", "base64")});

TEST(FeatureReader, GivesTheSameOnEveryThread) {
  std::vector<Features> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& result : results) threads.emplace_back([&result] { result = reader.read(varied); });
  }
  for (const auto& result : results) EXPECT_EQ(result, reader.read(varied));
}

// Databases hold these hashes. Whatever changes them needs a new feature_format.
TEST(FeatureReader, KeepsTheStoredFormat) {
  const auto features = reader.read(varied);
  std::uint64_t digest = 0;
  for (const auto hash : features.hashes) digest = digest * 1'000'003 + hash;
  EXPECT_EQ(feature_format, 1);
  EXPECT_EQ(features.ends,
            (PerField<std::uint32_t>{22, 33, 51, 52, 57, 118, 124, 129, 140, 144, 154, 158, 177, 178}));
  EXPECT_EQ(digest, 16758267349635705739U);
  EXPECT_EQ(reader.identify(varied), (MessageId{0x6F, 0xE4, 0x30, 0x32, 0xEC, 0xFF, 0xA1, 0xC8, 0x00, 0x32,
                                                0xE5, 0x07, 0xB1, 0xD4, 0xEF, 0xA0}));
}

}  // namespace
}  // namespace junkd::reading
