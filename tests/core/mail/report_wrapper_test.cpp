#include "core/mail/report_wrapper.hpp"

#include "tests/core/features/reading.hpp"

namespace junkd::reading {
namespace {

const std::string original = "From: pat@example.org\nSubject: Prize\n\nClaim the jackpot.\n";
const std::string large = original + numbered("line ", 100'000, "\n");

std::string wrapped(const std::string& message, const std::string& boundary = "--=_1.2",
                    const std::string& type = "message/rfc822; x-spam-type=original") {
  return "Received: from localhost by mx.example.test\n\twith SpamAssassin (version 4.0.1);\n\t4 Jan 2027\n"
         "From: pat@example.org\nContent-Type: multipart/mixed; boundary=\"" +
         boundary + "\"\n\n--" + boundary + "\n\nThe report.\n--" + boundary + "\nContent-Type: " + type +
         "\n\n" + message + "\n--" + boundary + "--\n\n";
}

std::string hop(const std::string& text) { return "Received: " + text + "; 4 Jan 2027 10:00:00 +0000\n"; }

TEST(ReportWrapper, ComesOffInEverySpelling) {
  for (const auto* type :
       {"message/rfc822; x-spam-type=original", "text/plain;\n X-Spam-Type=\"original\""}) {
    for (const auto& message : {original, large}) {
      EXPECT_TRUE(read_alike(message, as_lesson(wrapped(message, "b", type)))) << type;
      EXPECT_TRUE(read_alike(message, as_lesson(replaced(wrapped(message, "b", type), "\n", "\r\n"))))
          << type;
    }
  }
  EXPECT_EQ(as_lesson(wrapped(wrapped(original, "b/2"), "b")), original);
  EXPECT_EQ(as_lesson(wrapped("VG86IGEKCmI=", "b",
                              "text/plain; x-spam-type=original\nContent-Transfer-Encoding: base64")),
            "To: a\n\nb");
}

TEST(ReportWrapper, ComesOffByteByByte) {
  LessonBuffer buffer;
  const std::string message = original + numbered("line ", 10'000, "\n");
  for (const char c : wrapped(message)) buffer.append({&c, 1});
  EXPECT_TRUE(std::move(buffer).take() == message);
}

TEST(ReportWrapper, ComesOffBelowTheSitesOwnDelivery) {
  for (const auto* text : {"by mx.example.test (Postfix, from userid 110) id 4A1B",
                           "from smtp.example.test ([192.0.2.1]) by smtp.example.test with LMTP id a",
                           "from localhost (localhost [IPv6:::1]) by mx.example.test (Postfix) with ESMTP",
                           "from gate (gate [10.0.0.5]) by mx.example.test (8.17.1.9/8.17.1) with ESMTP",
                           "from Debian-exim by mx.example.test with spam-scanned (Exim 4.96)"}) {
    EXPECT_EQ(as_lesson("From pat Mon\nReturn-Path: <>\n" + hop(text) + wrapped(original)), original) << text;
  }
}

TEST(ReportWrapper, ASendersImitationIsLearntAsItCame) {
  for (const auto* text :
       {"from out.example.org (out.example.org [192.0.2.1]) by mx (Postfix) with ESMTP",
        "from [127.0.0.1] (unknown [IPv6:2001:db8::1]) by mx (Postfix) with ESMTPS",
        "from localhost ([192.0.2.1]:4711 helo=[10.0.0.1]) by mx with esmtp (Exim 4.96)",
        "from [192.0.2.1] by mx with esmtp (envelope-from <\"a with LMTP b\"@example.org>)",
        "from localhost (HELO 127.0.0.1 by x with SpamAssassin) (192.0.2.1) by mx with SMTP",
        "from by (unknown [192.0.2.1]) by mx", "from localhost by mx with ESMTP"}) {
    for (const auto& message : {original, large}) {
      const std::string imitation = hop("from mx by mx with LMTP") + hop(text) + wrapped(message, "a");
      EXPECT_TRUE(read_alike(imitation, as_lesson(imitation))) << text;
      EXPECT_TRUE(read_alike(imitation, as_lesson(wrapped(imitation)))) << text;
    }
  }
}

TEST(ReportWrapper, WhoeverVouchesForAllDoesSoForTheOutermostOnly) {
  const std::string outside = hop("from gate (gate [192.0.2.1]) by mx with ESMTP");
  const std::string inner = outside + wrapped(original, "a");
  LessonBuffer buffer(Wrappers::all);
  buffer.append(outside + wrapped(inner));
  EXPECT_EQ(std::move(buffer).take(), inner);
  EXPECT_TRUE(looks_wrapped(inner));
  EXPECT_FALSE(looks_wrapped(original));
}

TEST(ReportWrapper, NeedsBothTheHopAndThePart) {
  for (const auto& message :
       {wrapped(original, "b", "message/rfc822"), replaced(wrapped(original), "Received", "Comments")}) {
    EXPECT_EQ(as_lesson(message), message);
  }
}

}  // namespace
}  // namespace junkd::reading
