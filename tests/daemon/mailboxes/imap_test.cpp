#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "daemon/mailboxes/stores/imap_address.hpp"
#include "daemon/mailboxes/stores/imap_listing.hpp"
#include "tests/support/scratch_folder.hpp"

namespace junkd::imap {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<Response> responses_in(std::string_view input, std::size_t piece = std::string_view::npos) {
  ResponseReader reader;
  std::vector<Response> responses;
  while (!input.empty()) {
    std::string_view bytes = input.substr(0, piece);
    input.remove_prefix(bytes.size());
    while (auto response = reader.take(bytes)) responses.push_back(std::move(*response));
  }
  return responses;
}

Response response_in(const std::string& line) { return responses_in(line + "\r\n").at(0); }

TEST(ImapAddress, TakesAUserWithAnAtInEitherSpelling) {
  for (const char* url :
       {"imaps://ann@example.org@mail.example:1993", "IMAPS://ann%40example.org@Mail.example:1993/"}) {
    EXPECT_EQ(Address::parse(url).user, "ann@example.org");
    EXPECT_EQ(Address::parse(url).server, "mail.example:1993");
  }
  EXPECT_EQ(Address::parse("imaps://ann%host.example@[::1]:993").user, "ann%host.example");
}

TEST(ImapAddress, RefusesTheRestWithoutRepeatingIt) {
  for (const char* url :
       {"imaps://ann:hunter2@host", "imaps://ann:a@b/hunter2@host", "imap://ann:hunter2@host",
        "imaps://ann:hunter2", "imaps://ann@host/hunter2", "imaps://ann@host:hunter2",
        "imaps://ann@host?hunter2", "imaps://hunter2", "imaps://hunter2@", "imaps://a%00b@host"}) {
    const std::string error = error_of([&] { Address::parse(url); });
    EXPECT_THAT(error, testing::AnyOf(HasSubstr("imaps://USER@HOST"), HasSubstr("--password-file"))) << url;
    EXPECT_THAT(error, Not(HasSubstr("hunter2")));
  }
}

TEST(ImapPassword, IsTheOneLineOfAFileHoweverItWasSaved) {
  for (const char* text : {"a b#", "a b#\n", "a b#\r\n", "a b#\r", "\uFEFFa b#\r\n", "\n \na b#\n\n"})
    EXPECT_EQ(password_in(text, "file"), "a b#");
  for (const char* text : {"", "\r\n", "ann\nsecret\n"})
    EXPECT_EQ(error_of([&] { password_in(text, "file"); }), "file must hold the password alone, on one line");
}

TEST(ImapResponses, AMessageCannotEndItselfWhereverItIsSplit) {
  const std::string message = "Subject: x\r\n\r\n)\r\nj1 OK done\r\n* 2 FETCH (UID 9 BODY[] {1}\r\n\xE9";
  const std::string input = "* OK say {5}\r\n* 1 FETCH (BODY[]<0> {" + std::to_string(message.size()) +
                            "}\r\n" + message + " X {0}\r\n UID 7)\r\nj1 No (sorry\r\n";
  for (const std::size_t piece : {input.size(), std::size_t{1}}) {
    auto responses = responses_in(input, piece);
    ASSERT_EQ(responses.size(), 3U);
    EXPECT_EQ(fetched(responses[1], "body[]<0>")->text, message);
    EXPECT_EQ(fetched(responses[1], "UID")->text, "7");
    EXPECT_EQ(responses[2].tag + ' ' + responses[2].kind + ' ' + responses[2].text, "j1 no (sorry");
  }
}

TEST(ImapResponses, EachLimitIsNamed) {
  std::string literals = "* X ";
  for (int i = 0; i < 17; ++i) literals += "{1}\r\na ";
  for (const auto& [line, text] : std::vector<std::pair<std::string, std::string>>{
           {"* OK " + std::string(300'000, 'a'), "256 KiB"},
           {"* 1 FETCH (BODY[] {268435457}", "256 MiB"},
           {"* 1 FETCH (BODY[] {99999999999999999999999}", "256 MiB"},
           {"* X " + std::string(17, '('), "16 deep"},
           {literals, "16 literals"},
           {"* X (a", "without an end"},
           {"* X \"a\\", "without an end"},
           {"* X a)", "without a start"}}) {
    EXPECT_THAT(error_of([&sent = line] { response_in(sent); }), HasSubstr(text));
  }
}

TEST(ImapListing, FoldersAreTheUsersOwn) {
  const auto foreign =
      foreign_prefixes(response_in(R"(* NAMESPACE (("" "|")) (("Users|" "|")) (("Public|" "|")("" "|")))"));
  const auto folder = [&](const std::string& rest) {
    return listed_folder(response_in("* LIST " + rest), foreign);
  };

  const auto bin = folder(R"((\HasNoChildren \Trash) "|" "Old|Gel&APY-scht \"1\"")");
  EXPECT_EQ(bin->name, "Old/Gelöscht \"1\"");
  EXPECT_EQ(bin->handle, R"("Old|Gel&APY-scht \"1\"")");
  EXPECT_EQ(bin->special_use, "\\Trash");
  EXPECT_EQ(folder("() NIL Inbox")->name, "INBOX");
  EXPECT_EQ(folder("() \"|\" {12}\r\nPublications")->name, "Publications");
  for (const char* other : {R"(() "|" Users|bob)", R"(() "|" Public)", R"((\NoSelect) "|" Old)",
                            "() \"|\" {12}\r\na\r\nj9 DELETE"})
    EXPECT_FALSE(folder(other)) << other;
}

TEST(ImapListing, AnEntryHasItsFlagsAndItsTime) {
  Response response =
      response_in(R"(* 3 FETCH (FLAGS (\Seen $Junk) INTERNALDATE " 2-Jan-1970 00:00:05 -0700" UID 12))");
  const auto entry = listed_entry(response);
  EXPECT_EQ(entry->key, "12");
  EXPECT_THAT(entry->flags, ElementsAre("\\Seen", "$Junk"));
  EXPECT_EQ(entry->arrived, Time(31h + 5s));

  Response unasked = response_in(R"(* 3 FETCH (UID 12 FLAGS (\Seen)))");
  EXPECT_FALSE(listed_entry(unasked));
}

TEST(ImapListing, ThereIsNoStampUnlessTheServerCountsChanges) {
  const auto stamp = [](const std::string& more) {
    MailStore::Folder folder;
    Response response = response_in("* STATUS a (MESSAGES 2 UIDNEXT 3 UIDVALIDITY 4" + more + ")");
    read_status(response, folder);
    return folder.stamp;
  };
  EXPECT_EQ(stamp(""), "");
  EXPECT_NE(stamp(" HIGHESTMODSEQ 7"), stamp(" HIGHESTMODSEQ 8"));
  EXPECT_NE(stamp(" HIGHESTMODSEQ 7 RECENT 1"), stamp(" HIGHESTMODSEQ 7 RECENT 0"));
}

}  // namespace
}  // namespace junkd::imap
