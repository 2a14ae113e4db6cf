#include "daemon/mailboxes/training/junk_watch.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

namespace junkd::maildir {
namespace {

namespace fs = std::filesystem;
using Lessons = std::vector<std::string>;

std::string mail(const std::string& subject, const std::string& verdict = "ham") {
  return "Subject: " + subject + "\nFrom: a@example.org\nX-Junkd: " + verdict + "; p=0.5\n\nText\n";
}

class JunkWatchTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "junkd-XXXXXX";
    top_ = mkdtemp(pattern.data());
    root_ = top_ / "ann" / "Maildir";
    for (const char* folder : {"", ".Junk", ".Trash", ".Archive"}) {
      fs::create_directories(root_ / folder / "cur");
      fs::create_directories(root_ / folder / "new");
    }
    restart();
    ASSERT_EQ(look(), Lessons{});
  }

  void TearDown() override { fs::remove_all(top_); }

  void restart() { watch_.emplace(expand(top_ / "*" / "Maildir").at(0), top_ / "inventories"); }

  void write(const fs::path& file, const std::string& text) const { std::ofstream(root_ / file) << text; }

  void move(const fs::path& from, const fs::path& to) const { fs::rename(root_ / from, root_ / to); }

  // Each as "LABEL SUBJECT", sorted.
  Lessons look(std::time_t clock_lead = 0) {
    Lessons lessons;
    const auto note = [&](const std::vector<TeachRequest::Item>& items) {
      for (const auto& [message, label, witness, ground] : items) {
        const std::size_t subject = message.find("Subject:") + 8;
        lessons.push_back(std::string(name_of(*label)) +
                          message.substr(subject, message.find('\n', subject) - subject));
      }
    };
    watch_->look(settings_, note, std::time(nullptr) + clock_lead);
    std::ranges::sort(lessons);
    return lessons;
  }

  void file_tagged_mail() {
    write(".Junk/cur/1:2,", mail("tagged", "spam"));
    ASSERT_EQ(look(), Lessons{});
  }

  Settings settings_;
  fs::path top_;
  fs::path root_;
  std::optional<JunkWatch> watch_;
};

TEST_F(JunkWatchTest, AMoveIntoJunkTeachesSpamOnce) {
  write("cur/1:2,", mail("missed"));
  move("cur/1:2,", ".Junk/cur/1:2,");
  EXPECT_EQ(look(), Lessons{"spam missed"});
  move(".Junk/cur/1:2,", ".Junk/cur/1:2,S");
  EXPECT_EQ(look(), Lessons{});
  move(".Junk/cur/1:2,S", ".Junk/cur/renamed:2,S");
  EXPECT_EQ(look(), Lessons{});
}

TEST_F(JunkWatchTest, MailDeliveredToJunkTeachesNothing) {
  write(".Junk/new/1", mail("filed by a rule of the user's"));
  EXPECT_EQ(look(), Lessons{});
  move(".Junk/new/1", ".Junk/cur/1:2,S");
  EXPECT_EQ(look(), Lessons{});
}

TEST_F(JunkWatchTest, UnreadMailMovedToJunkTeachesSpam) {
  write("new/1", mail("unread"));
  fs::last_write_time(root_ / "new/1", fs::file_time_type::clock::now() - std::chrono::hours(1));
  move("new/1", ".Junk/new/1");
  EXPECT_EQ(look(), Lessons{"spam unread"});
}

TEST_F(JunkWatchTest, AMoveOutOfJunkTeachesHamAndAMoveBackSpam) {
  file_tagged_mail();
  move(".Junk/cur/1:2,", ".Archive/cur/2:2,S");
  EXPECT_EQ(look(), Lessons{"ham tagged"});
  move(".Archive/cur/2:2,S", ".Junk/cur/3:2,S");
  EXPECT_EQ(look(), Lessons{"spam tagged"});
}

TEST_F(JunkWatchTest, AClientMayRewriteTheFileAndOnlyFlagTheOriginal) {
  file_tagged_mail();
  write("cur/2:2,S", "Content-Length: 5\r\n" + mail("tagged", "spam"));
  move(".Junk/cur/1:2,", ".Junk/cur/1:2,ST");
  EXPECT_EQ(look(), Lessons{"ham tagged"});
}

TEST_F(JunkWatchTest, TrashAndExpungeTeachNothing) {
  write(".Junk/cur/2:2,", mail("other", "spam"));
  file_tagged_mail();
  write("cur/3:2,", mail("unrelated"));
  move(".Junk/cur/1:2,", ".Trash/cur/1:2,");
  fs::remove(root_ / ".Junk/cur/2:2,");
  EXPECT_EQ(look(), Lessons{});
}

TEST_F(JunkWatchTest, TheFlagAloneShowsThatMailWasTagged) {
  write(".Junk/cur/1:2,S", "X-Spam-Flag: YES\nSubject: tagged\n\nText\n");
  write(".Junk/cur/2:2,S", "X-Spam-Flag: NO\nSubject: missed\n\nText\n");
  EXPECT_EQ(look(), Lessons{"spam missed"});
}

TEST_F(JunkWatchTest, AFolderThatMayBeABinTeachesOnlyOnceTheSiteVouchesForIt) {
  fs::create_directories(root_ / ".Acme/cur");
  file_tagged_mail();
  move(".Junk/cur/1:2,", ".Acme/cur/1:2,");
  EXPECT_EQ(look(), Lessons{});
  settings_.kept_folders = {"Acme"};
  file_tagged_mail();
  move(".Junk/cur/1:2,", ".Acme/cur/1:2,");
  EXPECT_EQ(look(), Lessons{"ham tagged"});
}

TEST_F(JunkWatchTest, OldMailInAFolderThatComesToCountAsJunkTeachesNothing) {
  constexpr std::time_t hour = 3600;
  fs::create_directories(root_ / ".Acme/cur");
  write(".Acme/cur/1:2,S", mail("old"));
  ASSERT_EQ(look(hour), Lessons{});
  move(".Acme", ".Pourriel");
  EXPECT_EQ(look(hour), Lessons{});
}

TEST_F(JunkWatchTest, MovesAreFoundAfterTheClockWasAhead) {
  write(".Junk/cur/1:2,", mail("tagged", "spam"));
  ASSERT_EQ(look(86'400), Lessons{});
  move(".Junk/cur/1:2,", "cur/1:2,");
  write(".Junk/cur/2:2,S", mail("missed"));
  EXPECT_EQ(look(), (Lessons{"ham tagged", "spam missed"}));
}

TEST_F(JunkWatchTest, ExpungingACopyDoesNotRescueTheOriginal) {
  write("cur/1:2,", mail("copied"));
  fs::create_hard_link(root_ / "cur/1:2,", root_ / ".Junk/cur/2:2,");
  EXPECT_EQ(look(), Lessons{"spam copied"});
  fs::remove(root_ / ".Junk/cur/2:2,");
  EXPECT_EQ(look(), Lessons{});
}

TEST_F(JunkWatchTest, MovesBetweenTwoProcessesAreFound) {
  file_tagged_mail();
  move(".Junk/cur/1:2,", "cur/1:2,");
  write(".Junk/cur/2:2,S", mail("missed"));
  restart();
  EXPECT_EQ(look(), (Lessons{"ham tagged", "spam missed"}));
}

TEST_F(JunkWatchTest, TheFirstLookOnlyTakesStock) {
  write(".Junk/cur/1:2,S", mail("old"));
  fs::remove_all(top_ / "inventories");
  restart();
  EXPECT_EQ(look(), Lessons{});
  move(".Junk/cur/1:2,S", "cur/1:2,S");
  EXPECT_EQ(look(), Lessons{"ham old"});
}

TEST_F(JunkWatchTest, AFailedLessonIsOfferedAgain) {
  write(".Junk/cur/1:2,S", mail("missed"));
  EXPECT_THROW(watch_->look(settings_, [](const auto&) { throw Error(Fault::io, "disk full"); }), Error);
  EXPECT_EQ(look(), Lessons{"spam missed"});
}

TEST_F(JunkWatchTest, LinksPipesAndOtherFilesAreNotRead) {
  fs::create_directories(top_ / "private" / "cur");
  write(top_ / "private/cur/1:2,S", mail("secret"));
  fs::create_symlink(top_ / "private/cur/1:2,S", root_ / ".Junk/cur/1:2,S");
  fs::create_symlink(top_ / "private", root_ / ".Spam");
  ASSERT_EQ(mkfifo((root_ / ".Junk/cur/2:2,S").c_str(), 0600), 0);
  write(".Junk/cur/3:2,S", "no mail\n");
  EXPECT_EQ(look(), Lessons{});

  fs::remove_all(root_);
  fs::create_symlink(top_ / "private", root_);
  EXPECT_THROW(look(), Error);
}

TEST(MaildirTest, TheUserComesFromThePath) {
  EXPECT_EQ(user_of("/home/ann/Maildir"), "ann");
  EXPECT_EQ(user_of("/home/ann.lee/.maildir"), "ann.lee");
  EXPECT_EQ(user_of("/var/vmail/ann"), "ann");
  EXPECT_EQ(user_of("/var/vmail/example.org/ann"), "ann@example.org");
  EXPECT_EQ(user_of("/var/vmail/example.org/ann/Maildir"), "ann@example.org");
  EXPECT_EQ(user_of("/var/vmail/example.org/ann@example.org"), "ann@example.org");
}

TEST(MaildirTest, AFoldersNameIsInModifiedUtf7OrUtf8) {
  EXPECT_EQ(folder_name("Junk"), "Junk");
  EXPECT_EQ(folder_name(".&AMk-l&AOk-ments supprim&AOk-s"), "Éléments supprimés");
  EXPECT_EQ(folder_name(".INBOX.&BBoEPgRABDcEOAQ9BDA-"), "INBOX.Корзина");
  EXPECT_EQ(folder_name(".&j,dg0TDhMPww6w-"), "迷惑メール");
  EXPECT_EQ(folder_name(".R&-D+"), "R&D+");
  EXPECT_EQ(folder_name(".Корзина & Co"), "Корзина & Co");
}

}  // namespace
}  // namespace junkd::maildir
