#include "tests/core/features/reading.hpp"

namespace junkd::reading {
namespace {

const std::string page = "<html><p>Your jackpot waits</p><a href='https://prize.example.net/'>here</a>";
const std::string drawing =
    "<?xml version='1.0'?><svg xmlns='http://www.w3.org/2000/svg'><title/><a "
    "xlink:href='https://prize.example.net/'>"
    "<text>Your</text><text><![CDATA[jackpot]]></text></a></svg>";
const std::string invitation =
    "BEGIN:VCALENDAR\r\nUID:unseen\r\nDESCRIPTION;ALTREP=\"cid:a\":Dear you\\,\\njack\r\n pot at "
    "https://pri\r\n\tze.example.net\r\n"
    "END:VCALENDAR\r\n";

std::string attaching(const std::string& type, const std::string& body,
                      const std::string& encoding = "base64") {
  return multipart("mixed", {plain("see"), part(type, encoding == "base64" ? base64(body) : body, encoding),
                             plain("bye")});
}

void expect_read(const std::string& message) {
  const auto [shown, doubtful] = by_doubt(message);
  EXPECT_EQ(shown, (Tokens{"see", "bye"}));
  EXPECT_EQ(std::ranges::count(doubtful, "jackpot"), 1);
  EXPECT_TRUE(has(message, Field::links, "link:prize.example.net"));
}

TEST(Documents, AreReadWhateverTheirDeclaredType) {
  for (const std::string type : {"application/octet-stream", "application/pdf; name=a.pdf", "image/png"}) {
    SCOPED_TRACE(type);
    for (const std::string& document : {page, "\xEF\xBB\xBF\n " + page, drawing, invitation})
      expect_read(attaching(type, document));
  }
  for (const std::string type :
       {"image/svg+xml", "application/pdf; name=a.HTM", "text/x-other; name=\"a.shtml. \""}) {
    SCOPED_TRACE(type);
    expect_read(attaching(type, repeated("text first ", 50) + page));
  }
  expect_read(attaching("text/html\nContent-Disposition: attachment", page));
  expect_read(attaching("text/calendar", invitation, "8bit"));
  expect_read(attaching("a/b", "<p>jackpot<script>location='https://prize.example.net/'</script>"));

  std::string wide = "\xFF\xFE";
  for (const char c : page) wide.append({c, '\0'});
  expect_read(attaching("a/b", wide));
}

TEST(Documents, OtherAttachmentsAreNotRead) {
  for (const std::string body : {"%PDF-1.4 <p>jackpot", "<?xml version='1.0'?><invoice>jackpot"}) {
    EXPECT_EQ(words(attaching("application/octet-stream", body)), (Tokens{"see", "bye"})) << body;
  }
  EXPECT_TRUE(has(plain("<p hidden>source code"), Field::words, "hidden"));
}

TEST(Documents, NoNameOrTypeKeepsPlainTextFromBeingRead) {
  for (const std::string type : {"text/plain; name=a.html", "text/plain; name=a.ics", "text/calendar"}) {
    EXPECT_EQ(by_doubt(part(type, "<!-- jackpot -->")).first, Tokens{"jackpot"}) << type;
  }
}

TEST(Documents, AnInvitationGivesWhatACalendarShows) {
  EXPECT_EQ(words(part("text/calendar", invitation)),
            (Tokens{"dear", "you", "jackpot", "at", "https", "prize.example.net"}));
  EXPECT_EQ(
      by_doubt(part(
          "text/calendar",
          "summary:caf\xC3\n \xA9\nX-ALT-DESC;FMTTYPE=text/html:<b>rich</b>\nATTACH;ENCODING=BASE64:YWJj")),
      std::pair(Tokens{"café"}, Tokens{"rich"}));
}

TEST(Documents, LargeOnesAreReadAtBothEndsAndSurviveABuffer) {
  const auto filler = "<!--" + repeated(std::string(997, 'x') + "--mixed--\n\n|a|\n", 900) + "-->";
  for (const std::string encoding : {"base64", "8bit", "quoted-printable"}) {
    SCOPED_TRACE(encoding);
    const auto payload = encoding == "quoted-printable" ? replaced(page, "=", "=3D") : page;
    for (const std::string& body :
         {payload + filler, filler + payload, "<p>" + repeated(" ", 150'000) + payload}) {
      const auto message = attaching("application/octet-stream", body, encoding);
      expect_read(message);
      const auto kept = buffered(replaced(message, "\n", "\r\n"), 4099);
      EXPECT_TRUE(read_alike(message, kept));
      EXPECT_TRUE(buffered(kept, 4099) == kept);
    }
  }
}

TEST(Documents, ManyOfThemTakeBoundedMemory) {
  const auto one = part("a/b", base64("<p>" + repeated("word ", 60'000)), "base64");
  const auto message = multipart("mixed", std::vector(80, one));
  EXPECT_TRUE(read_alike(message, buffered(message, 65'535)));
}

TEST(Presentation, OnlyWhatAClientShowsAtOnceCanSpeakForAMessage) {
  const auto attached = "Content-Disposition: attachment\n" + plain("filler");
  for (const auto& message :
       {multipart("mixed", {attached, html("offer")}),
        multipart("mixed", {part("text/css", "filler"), plain("offer")}),
        multipart("alternative", {html("filler"), html("offer")}),
        multipart("alternative", {plain("filler"), plain("offer")}),
        multipart("related", {html("offer"), part("text/css", "filler")}),
        multipart("alternative", {html("offer"), part("text/calendar", "SUMMARY:filler")})}) {
    EXPECT_EQ(by_doubt(message), std::pair(Tokens{"offer"}, Tokens{"filler"})) << message;
  }
  EXPECT_EQ(by_doubt(multipart("related", {html("filler"), html("offer")})).first, Tokens{});
}

}  // namespace
}  // namespace junkd::reading
