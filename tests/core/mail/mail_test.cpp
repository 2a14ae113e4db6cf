#include <gtest/gtest.h>

#include "core/mail/attached_messages.hpp"
#include "core/mail/decoding.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/part_splitter.hpp"
#include "tests/core/features/reading.hpp"

namespace junkd::reading {
namespace {

TEST(HeaderCursor, WalksFoldedHeadersUpToTheBody) {
  HeaderCursor cursor(
      "\xEF\xBB\xBF"
      "From a@b Mon\r\nA : one\r\n\ttwo\r\nB:\r\n\r\nC: body");
  const auto first = cursor.next();
  ASSERT_TRUE(first);
  EXPECT_EQ(first->name, "A");
  EXPECT_EQ(first->value, " one\r\n\ttwo");
  EXPECT_EQ(first->whole, "A : one\r\n\ttwo\r\n");
  EXPECT_EQ(cursor.next()->value, "");
  EXPECT_FALSE(cursor.next());
  EXPECT_EQ(cursor.rest(), "\r\nC: body");
}

TEST(HeaderCursor, StopsAtALineThatIsNoHeader) {
  for (const auto* text : {"", "no header: x\n", " A: x\n", ": x\n", "Ä: x\n"}) {
    HeaderCursor cursor(text);
    EXPECT_FALSE(cursor.next()) << text;
    EXPECT_EQ(cursor.rest(), text);
  }
  EXPECT_EQ(HeaderCursor("From : a@b").next()->value, " a@b");
}

TEST(HeaderText, IsDecodedToValidUtf8) {
  EXPECT_EQ(decode_header(" a\r\n b "), "a b");
  EXPECT_EQ(decode_header("=?ISO-8859-2?Q?=BElu=BB?=\n =?gb2312?B?xOO6ww==?= x"), "žluť你好 x");
  EXPECT_EQ(decode_header("=?utf-8*en?q?=C3?= =?UTF-8?q?=A9?="), "é");
  EXPECT_EQ(decode_header("=?iso-8859-1?Q?Fr\xF6sche?="), "Frösche");
  EXPECT_EQ(decode_header("=?utf-8?Q?a?= \xC4\xE3\xBA\xC3", "gb2312"), "a 你好");
  EXPECT_EQ(decode_header("=?utf-8?q?a?= =?utf-8?q?endless"), "a =?utf-8?q?endless");
  EXPECT_EQ(decode_header("=?made-up?q?abc?="), "abc");
  EXPECT_EQ(decode_header("caf\xE9 is =? 'odd' ?"), "café is =? 'odd' ?");
  EXPECT_EQ(decode_header(std::string("a\0b", 3)), "a b");
  EXPECT_EQ(decode_header("\xC4\xE3\xBA\xC3", "gb2312"), "你好");
}

TEST(HeaderText, GoesOnAfterAPaddedWord) {
  EXPECT_EQ(decode_header("=?utf-8?b?YQ==?=\n =?UTF-8?B?YmM=?= =?utf-8?b?ZA?==?utf-8?b?ZQ==?="), "abcde");
  EXPECT_EQ(decode_header("=?utf-8?b?0A==?= =?utf-8?b?tNCw?="), "да");
  EXPECT_EQ(decode_header("=?iso-2022-jp?b?GyRCRnwbKEI=?= =?iso-2022-jp?b?GyRCS1wbKEI=?="), "日本");
  EXPECT_EQ(
      read_content_info("Content-Type: a/b; name=\"=?utf-8?b?YQ==?=\n =?utf-8?b?Lmh0bQ==?=\"\n").file_name,
      "a.htm");
}

TEST(HeaderText, IsEncodedOnlyWhereItMustBe) {
  EXPECT_EQ(encode_header("[SPAM]"), "[SPAM]");
  const auto encoded = encode_header("[Спам]");
  EXPECT_TRUE(encoded.starts_with("=?UTF-8?")) << encoded;
  EXPECT_EQ(decode_header(encoded), "[Спам]");
}

TEST(ContentInfo, ReadsEncodedAndContinuedParameters) {
  const auto info = read_content_info(
      "Content-Type: Multipart/Mixed; a*=b; name*0*=\"koi8-r''%C4\"; name*1*=%C1;\n"
      " boundary=\"it's\"\n");
  EXPECT_EQ(info.type, "multipart/mixed");
  EXPECT_EQ(info.file_name, "да");
  EXPECT_EQ(info.boundary, "it's");
}

TEST(LooksLikeMail, NeedsAUsualHeader) {
  EXPECT_TRUE(looks_like_mail("X-A: b\r\nSUBJECT: c"));
  EXPECT_TRUE(looks_like_mail("From a@b Mon\nTo: c\n"));
  EXPECT_TRUE(looks_like_mail("Replied: Mon\nFrom a@b Mon\nTo: c\n"));
  for (const auto* text : {"", "%PDF-1.4\n", "name: junkd\nversion: 1\n", "Dear Bob,\nSubject: x\n"}) {
    EXPECT_FALSE(looks_like_mail(text)) << text;
  }
}

TEST(AttachedMessages, AreDecodedAndWhole) {
  const auto large = "Subject: one\n\n" + numbered("line ", 100'000, "\n");
  const auto nested = "Subject: two\n" + part("message/rfc822", "Subject: inner\n\nx");
  const auto report =
      multipart("mixed", {plain("see these"), part("message/rfc822", large), part("message/rfc822", nested),
                          part("application/octet-stream; name=A.EML", "VG86IGEKCmI=", "base64"),
                          multipart("digest", {"\nSubject: four\n"})});
  EXPECT_TRUE(attached_messages(report) ==
              (std::vector<std::string>{large, nested, "To: a\n\nb", "Subject: four\n"}));
  EXPECT_TRUE(attached_messages(plain("nothing")).empty());
}

TEST(PartSplitter, GivesTheSameByteByByte) {
  const auto message =
      replaced(multipart("mixed", {plain(numbered("w", 2000, " ")), html("a\r\r")}), "\n", "\r\n");
  PartSplitter splitter;
  for (const char c : message) splitter.append({&c, 1});
  const auto split = std::move(splitter).finish();
  EXPECT_EQ(split.text, PartSplitter::split(message).text);
  ASSERT_EQ(split.parts.size(), 4);
  EXPECT_EQ(split.body(split.parts[1]), numbered("w", 2000, " ") + "\n");
  EXPECT_EQ(split.body(split.parts[2]), "a\n");
}

TEST(Libraries, PrintNothing) {
  testing::internal::CaptureStderr();
  for (const auto& message :
       {html("<a <b &x; &#0; </c></p><html><body a=1 a=2>\xEF\xBF\xBE<!"), part("a/b; c*=; d*0*='; =", "x"),
        "Subject: =?utf-16?b?/w?= =?\?q?a?=\nContent-Disposition: ;=\n" + plain("\xFF")}) {
    EXPECT_FALSE(reader.read(message).hashes.empty());
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace junkd::reading
