#include "daemon/mailboxes/files/mbox.hpp"

#include <gmock/gmock.h>

namespace junkd {
namespace {

using testing::ElementsAre;

const std::string envelope = "From a@example.org Mon Jan  4 09:15:00 2027\n";

std::vector<std::string> split(std::string_view file) {
  MboxScanner whole(MboxScanner::form_of(file));
  MboxScanner bytewise(MboxScanner::form_of(file));
  whole.feed(file);
  for (const char& byte : file) bytewise.feed({&byte, 1});
  EXPECT_EQ(bytewise.messages(), whole.messages());
  std::vector<std::string> messages;
  for (const auto& [offset, size] : whole.messages()) messages.emplace_back(file.substr(offset, size));
  return messages;
}

TEST(Mbox, SplitsOnlyAtEnvelopeLines) {
  const std::string one = envelope + "Subject: One\n\nText\n\nFrom here on it is prose\nNote: no header\n\n";
  const std::string two = "From - \r\nSubject: Two\r\n\r\nFrom b@example.org 10:30\r\n\r\nText\r\n";
  const std::string three = "From c@example.org Mon Jan  4 09:16 2027\nSubject: Three\n\nText";
  EXPECT_THAT(split(one + two + three), ElementsAre(one, two, three));
}

TEST(Mbox, BelievesAContentLengthThatFits) {
  const std::string quoted = envelope + "Subject: Quoted\n\nText\n";
  const auto message = [&](std::size_t length) {
    return envelope + "content-length: " + std::to_string(length) + "\n\n" + quoted + "\n";
  };
  const std::string right = message(quoted.size());
  EXPECT_THAT(split(right + right), ElementsAre(right, right));
  for (const std::size_t wrong : {quoted.size() - 9, quoted.size() + 9, std::size_t{999'999'999'999}})
    EXPECT_EQ(split(message(wrong) + right).size(), 3) << wrong;
}

TEST(Mbox, WithoutItsFirstLineNeedsEnvelopeLinesBeyondDoubt) {
  const std::string one = "Subject: One\n\nFrom a\nTo: b\n" + envelope +
                          "To: c\n\nFrom 5e1f Mon Sep 17 00:00:00 2001\nFrom: d\n\n";
  const std::string two = envelope + "Subject: Two\n";
  EXPECT_THAT(split(one + two), ElementsAre(one, two));
}

TEST(Mbox, SplitsWhatDoveadmFetches) {
  const std::string one = "Subject: One\n\nHere is the text:\nFrom: a\n\ntext:\nof a poem\n";
  const std::string two = "Subject: Two\n\nNo line end";
  EXPECT_THAT(split("text:\n" + one + "text:\n" + two + "text:\n" + one), ElementsAre(one, two, one));
  EXPECT_THAT(split("text:\n" + one + "\f\ntext:\n" + one + "\f\n"), ElementsAre(one, one));
  EXPECT_THAT(split("uid: 1\nflags: \ntext:\n" + one + "\f\nuid: 2\nflags: \ntext:\n" + two),
              ElementsAre(one, two));
  EXPECT_THAT(split("text:\n" + one + "uid: 1\n"), ElementsAre(one));
}

}  // namespace
}  // namespace junkd
