#include "daemon/mailboxes/files/sorted_folders.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/scratch_folder.hpp"

namespace junkd {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class SortedFolders : public testing::Test {
 protected:
  static std::string letter(std::string_view headers) {
    return fmt::format("{}Subject: Hi\n\nText\n", headers);
  }
  static std::string dated(std::string_view day) {
    return letter(fmt::format("Date: {} 10:00 +0000\n", day));
  }

  static std::string mbox(std::initializer_list<std::string_view> headers_of_each) {
    std::string text;
    for (const std::string_view headers : headers_of_each)
      text += "From a@example.org Mon Jan  4 09:15:00 2027\n" + letter(headers) + "\n";
    return text;
  }

  // The file names of the lessons in ham/ and spam/.
  [[nodiscard]] std::vector<std::string> lessons(std::string_view verdict_header = "X-Junkd") const {
    std::vector<MailPath> paths;
    for (const Label label : {Label::ham, Label::spam}) {
      const auto path = folder.path() / name_of(label);
      if (std::filesystem::exists(path)) paths.push_back({path, label});
    }
    const Time now = std::chrono::sys_days(std::chrono::year(2027) / 1 / 4);
    std::vector<std::string> names;
    for (const StoredMessage& message : lessons_from_folders(find_mail(paths), verdict_header, now).messages)
      names.push_back(std::filesystem::path(message.name()).filename());
    return names;
  }

  test::ScratchFolder folder;
};

TEST_F(SortedFolders, SkipsWhatIsDeletedAndGmailsSpam) {
  for (const auto* header :
       {"X-Status: D\n", "x-status: ADF\r\n", "X-Mozilla-Status: 0009\n", "X-Mozilla-Status2: 00200000\n",
        "X-Evolution: 0000001f-0012\n", "X-Gmail-Labels: Spam\n",
        "X-Gmail-Labels: Opened,\n \"Trash\",Work\n",
        "X-Gmail-Labels: =?UTF-8?Q?Ge=C3=B6ffnet,Papierkorb?=\n", "X-IMAP: 1798909900 0000000002\n"}) {
    folder.write("ham", mbox({header, "X-Status: AF\nX-Mozilla-Status: 0001\nX-Evolution: 00000002-0010\n",
                              "X-Gmail-Labels: Inbox,Work/Spam,Spam research\nStatus: DELIVERED\n"}));
    EXPECT_THAT(lessons(), ElementsAre("ham:2", "ham:3")) << header;
  }
}

TEST_F(SortedFolders, SpamIsDeletedByItsUserButNotByItsSender) {
  folder.write("spam/cur/1.T:2,S", letter("X-Status: D\nX-Gmail-Labels: Spam\n"));
  folder.write("spam/cur/2:2,ST", letter(""));
  folder.write("spam/cur/3!2,T", letter(""));
  EXPECT_THAT(lessons(), ElementsAre("1.T:2,S"));
}

TEST_F(SortedFolders, SkipsGoodMailThatLiesUnreadWhereJunkdPutIt) {
  const std::vector<std::tuple<std::string, std::string_view, bool>> cases = {
      {"ham/new/1", "ham; p=0.0001", false},
      {"ham/new/1", "unsure; p=0.5000", false},
      {"ham/new/1", "spam; p=0.9990", false},
      {"ham/new/1", "not-ready; p=0.2500; needs more spam", true},
      {"ham/new/1", "error; no database", true},
      {"ham/new/1", "hamster", true},
      {"ham/new/1:2,S", "ham", true},
      {"ham/cur/1", "ham", false},
      {"ham/cur/1.MAIL,S=120:2,", "ham", false},
      {"ham/cur/1:2,Ta", "unsure", false},
      {"ham/cur/1:2,", "spam", true},
      {"ham/cur/1:2,S", "ham", true},
      {"ham/cur/1:2,R", "ham", true},
      {"ham/cur/1:2,P", "ham", true},
      {"ham/cur/1;2,F", "ham", true},
      {"ham/1.eml", "ham", true},
      {"spam/new/1", "spam", true},
      {"spam/new/1", "ham", true}};
  for (const auto& [file, verdict, is_taken] : cases) {
    folder.write(file, letter(fmt::format("x-junkd: {}\r\n", verdict)));
    EXPECT_EQ(lessons().size(), is_taken ? 1 : 0) << file << " " << verdict;
    std::filesystem::remove_all(folder.path() / file.substr(0, file.find('/')));
  }
}

TEST_F(SortedFolders, FindsTheVerdictByItsNameAmongLongHeadersButNotInTheBody) {
  folder.write("ham/new/1",
               letter("To: " + std::string(20'000, 'a') + "\nX-Trial: ham\n") + "X-Junkd: ham\n");
  EXPECT_THAT(lessons("X-Trial"), IsEmpty());
  EXPECT_THAT(lessons("X-Junkd"), ElementsAre("1"));
}

TEST_F(SortedFolders, BelievesTheStatusOfAnMboxThatKeepsOne) {
  folder.write("ham/kept", mbox({"X-Junkd: ham\nStatus: RO\n", "X-Junkd: ham\nStatus: O\n",
                                 "X-Junkd: ham\nStatus: O\nX-Status: A\n", "X-Junkd: spam\nStatus: O\n",
                                 "X-Junkd: ham\n", "Status: O\n"}));
  folder.write("ham/mozilla",
               mbox({"X-Mozilla-Status: 0000\nX-Junkd: ham\n", "X-Mozilla-Status: 0001\nX-Junkd: ham\n"}));
  folder.write("ham/plain", mbox({"X-Junkd: ham\nStatus: 5.1.1\n", "X-Junkd: ham\n"}));
  EXPECT_THAT(lessons(),
              ElementsAre("kept:1", "kept:3", "kept:4", "kept:6", "mozilla:2", "plain:1", "plain:2"));
}

TEST_F(SortedFolders, OrdersByDeliveryElseByTheSendersDate) {
  folder.write("ham/a", dated("3 Mar 2026"));
  folder.write("ham/b",
               "Received: from a (b; c) by d;\n\tThu, 1 Jan 2026 23:00:00 -0800 (PST)\n"
               "Received: by e; 1 Jan 2020 10:00 +0000\n" +
                   dated("1 Dec 2026"));
  folder.write("spam/c", "Received: by nobody\n" + dated("2 Feb 2026"));
  folder.write("spam/d", letter("Date: 2 Jan 2026 06:00 +0000\n"));
  EXPECT_THAT(lessons(), ElementsAre("d", "b", "c", "a"));
}

TEST_F(SortedFolders, SpreadsMailWithAnAbsurdDateOrNoneAmongTheRest) {
  for (int day = 1; day <= 6; ++day)
    folder.write(fmt::format("ham/{}", day), dated(fmt::format("{} May 2026", day)));
  folder.write("spam/a", dated("1 Jan 2038"));
  folder.write("spam/b", dated("1 Jan 1970"));
  folder.write("spam/c", dated("99 Never"));
  EXPECT_THAT(lessons(), ElementsAre("1", "a", "2", "3", "b", "4", "5", "c", "6"));
}

TEST_F(SortedFolders, MixesTheClassesWhereDatesDoNotTellTheOrder) {
  for (const std::string& message : {letter(""), dated("1 May 2026")}) {
    for (const char* file : {"ham/1", "ham/2", "ham/3", "ham/4", "spam/a", "spam/b"})
      folder.write(file, message);
    EXPECT_THAT(lessons(), ElementsAre("1", "a", "2", "3", "b", "4"));
  }
}

}  // namespace
}  // namespace junkd
