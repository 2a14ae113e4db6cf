#include "core/features/feature_set.hpp"
#include "tests/core/features/reading.hpp"

namespace junkd::reading {
namespace {

const std::string payload = " cheap pills here";

std::string attachment(std::size_t lines) {
  return part("application/pdf; name=a.pdf", repeated(std::string(76, 'J') + "\n", lines), "base64");
}

TEST(Mime, NestedPartsAndAttachedMessagesAreRead) {
  const auto message =
      multipart("mixed", {multipart("related", {part("text/html", "PGI+b25lPC9iPg==", "base64")}),
                          part("text/plain", "t=\nw=6F", "quoted-printable"),
                          part("message/rfc822", "Subject: three\n\nfour"),
                          part("message/rfc822", "CmZpdmU=", "base64"),
                          part("text/plain", "begin 644 a\n#<VEX\n`\nend", "uuencode")});
  EXPECT_EQ(words(message), (Tokens{"one", "two", "three", "four", "five", "six"}));
}

TEST(Mime, SloppyEncodingsAreReadToTheEnd) {
  EXPECT_EQ(words(part("text/plain", "YQ==\nYm*Nk\nZQ==ZmdoaSA=\namts", "BASE64")),
            (Tokens{"abcdefghi", "jkl"}));
  EXPECT_EQ(words(part("text/plain", "vi= \t\nagra =zz", "quoted-printable")), (Tokens{"viagra", "zz"}));
}

TEST(Mime, WhatClientsDoNotShowIsHidden) {
  const auto message =
      multipart("alternative", {plain("filler"), multipart("related", {html("offer")})}) + "after\n";
  EXPECT_EQ(words(message), Tokens{"offer"});
  EXPECT_EQ(tokens(message, Field::hidden), (Tokens{"filler", "after"}));
  EXPECT_EQ(words(multipart("alternative", {plain("offer"), html("<p hidden>filler")})), Tokens{"offer"});
  EXPECT_EQ(words(multipart("alternative", {plain("filler"), html("<img src=cid:a>")})), Tokens{});
}

TEST(Mime, AnOuterBoundaryClosesInnerParts) {
  const auto unclosed = part("multipart/related; boundary=inner", "--inner\n" + attachment(1));
  const auto message = multipart("mixed", {unclosed, html("payload")});
  EXPECT_EQ(words(message), Tokens{"payload"});
  EXPECT_TRUE(has(message, Field::structure, "defect:unclosed-multipart"));
}

TEST(Mime, ABodyWhoseBoundaryNeverComesIsText) {
  for (const std::string declared :
       {"", "; boundary=\"\"", "; boundary=absent", "; boundary=a; boundary=b"}) {
    const auto message = part("multipart/mixed" + declared, "payload");
    EXPECT_EQ(words(message), Tokens{"payload"}) << declared;
    EXPECT_TRUE(has(message, Field::structure, "defect:missing-boundary")) << declared;
  }
  const auto twice =
      "Content-Type: multipart/mixed; boundary=other\n" + multipart("mixed", {plain("payload")});
  EXPECT_TRUE(has(twice, Field::words, "payload"));
  EXPECT_TRUE(has(twice, Field::structure, "defect:repeated-type"));
  EXPECT_EQ(words(multipart("mixed", {multipart("mixed", {plain("a")}), plain("b")})), (Tokens{"a", "b"}));
}

TEST(Mime, ABoundaryMayFollowItsHeaderDirectly) {
  EXPECT_EQ(words("Content-Type: multipart/mixed; boundary=a\n--a\n" + plain("payload")), Tokens{"payload"});
}

TEST(Mime, ATypeThatMakesNoSenseIsText) {
  for (const std::string type : {"", "text", "/", ";charset=utf-8"}) {
    EXPECT_EQ(words(part(type, "payload")), Tokens{"payload"}) << type;
  }
}

TEST(Mime, MailWithoutTextHasFeatures) {
  const auto pdf = "Content-Disposition: attachment; filename*=utf-8''Rechnung%20M%C3%A4rz.PDF\n" +
                   part("application/pdf", "JVBERi0xLjQKJcOkw7zD", "base64");
  for (const auto* token :
       {"application/pdf:top", "extension:pdf", "file:märz", "starts:JVBERi0xLjQK", "words:0"}) {
    EXPECT_TRUE(has(pdf, Field::structure, token));
  }
  const auto image = multipart("related", {html("<img src=cid:a>"), part("image/gif", "R0lGODlh", "base64")});
  EXPECT_TRUE(has(image, Field::structure, "image/gif:multipart/related"));
  EXPECT_TRUE(has(image, Field::links, "image:cid:"));
  EXPECT_TRUE(has("", Field::structure, "words:0"));
}

TEST(Padding, DoesNotHideThePayloadOrChangeWhatABufferKeeps) {
  const auto junk_headers = numbered("Pad-", 20'000, ": some value\n");
  const std::vector<std::pair<std::string, std::string>> padded = {
      {"spaces", plain(repeated(" ", 1'000'000) + payload)},
      {"empty lines", plain(repeated("\n", 300'000) + payload)},
      {"one word", plain(repeated("filler\n", 100'000) + payload)},
      {"many words", plain(numbered("filler", 60'000, "\n") + payload)},
      {"words, then spaces", plain(numbered("filler", 3000, " ") + payload + repeated(" .\n", 10'000))},
      {"base64",
       part("text/plain", repeated(repeated("ICAg", 19) + "\n", 8000) + "Y2hlYXAgcGlsbHM=", "base64")},
      {"comment", html("<!--" + repeated("filler\n", 100'000) + "-->" + payload)},
      {"hidden text", html("<div hidden>" + numbered("filler", 60'000, "\n") + "</div>" + payload)},
      {"nesting", html(repeated("<div>", 20'000) + payload)},
      {"attributes", html("<p " + numbered("a", 20'000, " ") + ">" + payload)},
      {"headers", junk_headers + part("text/plain", "Y2hlYXAgcGlsbHM=", "base64")},
      {"one header", "Pad: " + repeated("x\n ", 100'000) + "\n" + plain(payload)},
      {"attachment", multipart("mixed", {attachment(50'000), plain(payload), attachment(1000)})},
      {"texts", multipart("mixed", {repeated(plain(repeated("filler\n", 40'000)) + "--mixed\n", 12) +
                                    plain(payload)})},
      {"parts", multipart("mixed", {repeated(plain("") + "--mixed\n", 5000) + plain(payload)})},
      {"multiparts", repeated("Content-Type: multipart/mixed; boundary=b\n\n--b\n", 5000) + plain(payload)},
      {"messages", repeated("Content-Type: message/rfc822\n\n", 5000) + plain(payload)},
  };
  for (const auto& [name, message] : padded) {
    EXPECT_TRUE(has(message, Field::pairs, "cheap pills")) << name;
    EXPECT_TRUE(read_alike(message, buffered(message, 65'535))) << name;
    EXPECT_TRUE(read_alike(message, buffered(replaced(message, "\n", "\r\n"), 997))) << name;
  }
  EXPECT_TRUE(has(junk_headers + "Subject: cheap\n", Field::subject, "cheap"));
}

TEST(Padding, IsItselfAFeature) {
  EXPECT_TRUE(has(html(repeated("<div>", 2000)), Field::structure, "html:tangled"));
  EXPECT_TRUE(
      has(multipart("mixed", {repeated("\n--mixed\n", 2000)}), Field::structure, "defect:too-many-parts"));
}

TEST(Padding, RandomWordsGiveABoundedNumberOfFeatures) {
  const auto features = reader.read(numbered("Pad-", 3000, ": x\n") + plain(numbered("word", 20'000, " ")));
  for (std::size_t field = 0; field < field_count; ++field) {
    EXPECT_LE(features.of(field).size(), field_limits[field]);
  }
  EXPECT_LT(features.hashes.size(), 2500);
}

TEST(MessageBuffer, KeepsASmallMessageAsItIsAndLittleOfAnAttachment) {
  const std::string small = "Subject: a\r\n\r\nb";
  EXPECT_EQ(buffered(small, 1), small);
  EXPECT_LT(buffered(attachment(100'000), 4096).size(), 1000);
}

TEST(Identity, SeesADifferenceInWhatIsNotKept) {
  for (const auto& message : {attachment(10'000), plain(repeated("JJJJJJJJJJJJJJJJJJJJJJ\n", 40'000)),
                              part("text/plain", repeated("JJJJJJJJJJJJJJJJJJJJJJJJ\n", 40'000), "base64")}) {
    auto other = message;
    other[other.find('J', other.size() / 2)] = 'K';
    EXPECT_NE(reader.identify(buffered(message, 4096)), reader.identify(buffered(other, 4096)));
  }
}

}  // namespace
}  // namespace junkd::reading
