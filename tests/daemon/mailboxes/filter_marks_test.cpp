#include "daemon/mailboxes/files/filter_marks.hpp"

#include <gmock/gmock.h>

namespace junkd {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// So many messages, of which the first have the header.
std::vector<std::string> mail(const std::string& header, std::size_t having = 100, std::size_t all = 100) {
  std::vector<std::string> messages(having, "Subject: Hi\n" + header + "\n\nText\n");
  messages.resize(all, "Subject: Hi\n\nText\n");
  return messages;
}

std::vector<std::string> marks(std::vector<std::string> ham, std::vector<std::string> spam) {
  std::vector<std::string> found;
  for (const FilterMark& mark : find_filter_marks({std::move(ham), std::move(spam)}))
    found.push_back(mark.header + ":" + mark.word);
  return found;
}

TEST(FilterMarks, AreFoundByPresenceOrByValue) {
  EXPECT_THAT(marks(mail("ROUTE: a", 3), mail("ROUTE: a", 30)), ElementsAre("ROUTE:"));
  EXPECT_THAT(marks(mail("X-Acme: class=good"), mail("X-Acme: class=Bad")), ElementsAre("X-Acme:bad"));
  EXPECT_THAT(marks(mail("X-Passed: 1", 90), mail("", 0)), ElementsAre("X-Passed:"));
}

TEST(FilterMarks, AreNotHonestEvidence) {
  for (const auto* header :
       {"List-Id: <a.example.org>", "In-Reply-To: <1@a>", "X-Mailer: Bulk", "From: a@b"}) {
    EXPECT_THAT(marks(mail(header), mail("", 0)), IsEmpty()) << header;
    EXPECT_THAT(marks(mail("", 0), mail(header)), IsEmpty()) << header;
  }
  EXPECT_THAT(marks(mail("X-Site: a"), mail("X-Site: a")), IsEmpty());
  EXPECT_THAT(marks(mail("X-Webmail: a", 60), mail("X-Campaign: a", 20)), IsEmpty());
}

TEST(FilterMarks, NeedEnoughOfBothClasses) {
  EXPECT_THAT(marks({}, mail("Route: a")), IsEmpty());
  EXPECT_THAT(marks(mail("", 0, 3), mail("Route: a")), IsEmpty());
  EXPECT_THAT(marks(mail("", 0), mail("Route: a", 9, 9)), IsEmpty());
}

TEST(FilterMarks, ComeOffWholeAndOnlyFromTheHeaders) {
  const std::vector<FilterMark> route = {{"route"}};
  EXPECT_EQ(without_marks("From a Mon\nRoute: a\r\n\tb\r\nTo: c\r\nROUTE: d\r\n\r\nRoute: e\r\n", route),
            "From a Mon\nTo: c\r\n\r\nRoute: e\r\n");
}

}  // namespace
}  // namespace junkd
