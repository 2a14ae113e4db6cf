#include <fmt/format.h>

#include "tests/core/features/reading.hpp"

extern "C" int g_mime_check_version(unsigned major, unsigned minor, unsigned micro);

namespace junkd::reading {
namespace {

const std::string top = "From: Ann <ann@example.org>\nMessage-ID: <1.abc@example.org>\n";

std::string titled(const std::string& subject, const std::string& charset = "utf-8") {
  return top + "Subject: " + subject + "\n" + part("text/plain; charset=" + charset, "Shall we?");
}

std::string with_body(const std::string& body) { return top + "Subject: Lunch\n" + body; }

std::string attaching(const std::string& type, const std::string& content,
                      const std::string& encoding = "8bit") {
  return with_body(multipart("mixed", {plain("See the file."), part(type, content, encoding)}));
}

std::string page(std::size_t lines) { return "<html>\n" + numbered("<p>line ", lines, "</p>\n"); }

std::string hex(const MessageId& id) { return fmt::format("{:02x}", fmt::join(id, "")); }

struct Pinned {
  std::string kind;
  std::string message;
  std::string released;  // as junkd 0.1.0 computes it
  std::string today{};   // where that differs
};

// Databases hold these values. If one fails, undo the change: it would strand the lessons of such mail.
const std::vector<Pinned> pinned = {
    {"ASCII", titled("Lunch\n on Friday"), "a8786dd493c9a8c13c49566a033308b5"},
    {"no headers", "\nShall we?\n", "49d67c42d175fbb76df03fcbeb3624a1"},
    {"a server's Message-ID", "Message-ID: <20260105100000.4A1B2C3D4E@mx.test>\nFrom: a@b\n\nc\n",
     "9c638877db2dbea766db737f887a0212"},
    {"an encoded author", "From: =?koi8-r?B?4c7R?= <a@example.org>\n\nc\n",
     "cc5fdcb8141d34e97fc2d6805c3bcfc6"},
    {"raw UTF-8", titled("Обед"), "4676a7f6f93040b79aa99bc23a943571"},
    {"raw Latin-1", titled("Caf\xE9", "iso-8859-1"), "e2b64bc1f8a3352e4e6afd2212bc7c6c"},
    {"UTF-8 words", titled("Re: =?utf-8?q?Caf=C3=A9_au?=\n =?UTF-8?Q?_lait?= at =?utf-8?b?MTI=?="),
     "0c2564850001b6776022eb27e6a96268"},
    {"a Latin-1 word", titled("=?iso-8859-1?Q?Caf=E9?="), "e2b64bc1f8a3352e4e6afd2212bc7c6c"},
    {"a word in an unknown charset", titled("=?x-mac-cyrillic?B?juHl5A==?="),
     "6a751d45bf4ff7aaf8247a4b2035e96b", "26e282a99425cb4beb266d5e9ef6cec9"},
    {"an unknown charset", titled("\xC1\xA1\xBD\xC9", "windows-949"), "31544f0db859c0ccbb142a3975f1ff36"},
    {"a known tag", titled("[SPAM] Caution: Lunch"), "0d513b8c058c3484288a377c68a0a468"},
    {"a tag inside a word", titled("=?utf-8?q?=5BSPAM=5D_Caf=C3=A9?="), "e2b64bc1f8a3352e4e6afd2212bc7c6c"},
    {"unknown tags", titled("[EXTERNAL] [Werbung] [SUSPECTED] (Spam?? Lunch"),
     "b5c591322d5c3e039e6c2f84836d2c29"},
    {"an ISO 2022 word", titled("=?ISO-2022-JP?B?GyRCPUVNVxsoQg==?="), "403c244756083bba37a64da687f690d5",
     "e6d15d019e201e648ec3b66f46a72714"},
    {"raw ISO 2022", titled("\x1B$B=EMW\x1B(B", "iso-2022-jp"), "403c244756083bba37a64da687f690d5",
     "e6d15d019e201e648ec3b66f46a72714"},
    {"a KOI8 word", titled("=?koi8-r?B?78LFxA==?="), "4676a7f6f93040b79aa99bc23a943571",
     "c3240d6ad26e6613d586b8cae8e09249"},
    {"raw KOI8", titled("\xEF\xC2\xC5\xC4", "koi8-r"), "4676a7f6f93040b79aa99bc23a943571",
     "c3240d6ad26e6613d586b8cae8e09249"},
    {"a charset read as its superset", titled("=?gb2312?B?zue3uQ==?= =?iso-8859-1?q?=80?="),
     "1423bd7c6a23ff55e3f9fd4ab1d0406b", "cc90128a1f71327330bdc61a22acabaa"},
    {"a word that never ends", titled("=?utf-8?q?Lunch?"), "da2a0f2762405db4aaf6f9bc1d6a3744",
     "b7c33f6bcfa27fd6aa89189bc115d4bd"},
    {"quoted-printable", with_body(part("text/plain", "caf=C3=A9 cr=\n=C3=A8me =ZZ", "quoted-printable")),
     "1495f879ad3e40a76d55265edfe2eb94"},
    {"base64 after padding", with_body(part("text/plain", "YQ==\nYmM=\n", "base64")),
     "4eb1177c2c9faeca99a7b6bcd7cbde7d"},
    {"uuencode", with_body(part("text/plain", "begin 644 a\n#86)C\n`\nend", "x-uuencode")),
     "4eb1177c2c9faeca99a7b6bcd7cbde7d"},
    {"an invitation", with_body(part("text/calendar", "SUMMARY:Caf=C3=A9", "quoted-printable")),
     "cc6d14970c92db7a3e21cadca346edf1"},
    {"HTML", with_body(part("text/html", "<p hidden>caf=C3=A9 &colon;", "quoted-printable")),
     "56c23f331e341fd77a33aec4ac91afc4"},
    {"a long text", with_body(plain(numbered("line ", 40'000, "\n"))), "9ec70f0257762c358e020c57ac2e9341"},
    {"an attached page", attaching("text/html; name=a.html", page(100)), "4509cba66a7f1b93e10aef14fee1e9d3"},
    {"a page of another type", attaching("application/octet-stream; name=a.html", page(100)),
     "fa1ee0330cfca7ff030a6dacb6b5ed29"},
    {"a long page of another type", attaching("application/pdf; name=a.htm", page(30'000)),
     "d345e861100ef73fef90a0f57cca565f"},
    {"SVG", attaching("image/svg+xml", "<svg>\n" + numbered("<text>", 100, "</text>\n")),
     "2fe20cd2e5a10b2b0c5a5bb7bd0f54b0"},
    {"an attached invitation", attaching("application/ics", numbered("SUMMARY:", 100, "\n")),
     "bc50f6991b2ac21e125aec512723979d"},
    {"a picture", attaching("image/png", repeated("iVBORw0KGgoAAAAN\n", 5000), "base64"),
     "4919b244aa0ed5ec0e35618fb65f6994"},
    {"an attached message", attaching("application/octet-stream; name=a.eml", titled(page(100))),
     "c4b4941c5ba57e61bd9f3c757f06d94c"},
    {"long part headers", with_body(multipart("mixed", {numbered("Pad-", 200, ": x\n") + plain("a")})),
     "599c050e5e98e21e109c5200ea35763e"},
};

TEST(Identity, IsWhatTheReleaseComputedOrHasThatAsItsFormerOne) {
  for (const auto& [kind, message, released, today] : pinned) {
    const auto lesson = reader.read_lesson(message);
    EXPECT_EQ(hex(lesson.id), today.empty() ? released : today) << kind;
    EXPECT_EQ(lesson.former_id ? hex(*lesson.former_id) : "", today.empty() ? "" : released) << kind;
  }
}

TEST(Identity, OfALessonIsThatOfTheMessage) {
  for (const auto& row : pinned) {
    const auto lesson = reader.read_lesson(row.message);
    EXPECT_EQ(lesson.id, reader.identify(row.message)) << row.kind;
    EXPECT_EQ(*lesson.features, reader.read(row.message)) << row.kind;
  }
}

TEST(Identity, SeesEveryEncodedWordOfTheSubjectToItsEnd) {
  const auto id = reader.identify(titled("Обед 1"));
  for (const std::string last : {"IDE=", "IDE"}) {
    EXPECT_EQ(reader.identify(titled("=?utf-8?B?0J7QsdC10LQ=?= =?utf-8?B?" + last + "?=")), id) << last;
  }
  EXPECT_NE(reader.identify(titled("Обед")), id);
}

// With Debian 12's GMime the release saw only the first word, and with Debian 13's both.
TEST(Identity, FormerlyEndedWhereGMimeEndedTheSubject) {
  const auto lesson =
      reader.read_lesson(titled("=?ISO-2022-JP?B?GyRCPUVNVxsoQg==?= =?ISO-2022-JP?B?GyRCPl42YhsoQg==?="));
  EXPECT_EQ(hex(lesson.id), "05da7b933a6b9d5f9da95eb175828210");
  const bool sees_both = g_mime_check_version(3, 2, 14) != 0;
  EXPECT_EQ(hex(lesson.former_id.value_or(lesson.id)),
            sees_both ? "c7898829a2e71282cd7dfab6865f7cfd" : "403c244756083bba37a64da687f690d5");
}

TEST(Identity, SurvivesTaggingAndFoldingOfAnEncodedSubject) {
  const FeatureReader tagging({.subject_tag = "[Мусор]"});
  const auto id = tagging.identify(titled("=?koi8-r?B?78LFxA==?="));
  for (const std::string subject :
       {"[SPAM] =?koi8-r?B?78LFxA==?=", "=?koi8-r?Q?***SPAM***_=EF=C2?=\r\n\t=?koi8-r?Q?=C5=C4?=",
        "=?UTF-8?b?W9Cc0YM=?=\n =?UTF-8?b?0YHQvtGAXQ==?= =?koi8-r?B?78LFxA==?="}) {
    EXPECT_EQ(tagging.identify(titled(subject)), id) << subject;
  }
}

}  // namespace
}  // namespace junkd::reading
