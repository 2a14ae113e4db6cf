#include "daemon/mailboxes/files/mail_source.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch_folder.hpp"

namespace junkd {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view letter = "From: a@example.org\nSubject: Hello\n\nText\n";
constexpr std::string_view mbox =
    "From a@example.org Mon Jan  4 09:15:00 2027\nSubject: One\n\nText\n\n"
    "From here on it is prose\nNote: not a header\n\n>From escaped\n>>From twice\n\n"
    "From - \r\nSubject: Two\r\n\r\nFrom b@example.org 10:30\r\n\r\nText\r\n"
    "From c@example.org Mon Jan  4 09:16 2027\nSubject: Three\n\nText";

class MailSource : public testing::Test {
 protected:
  [[nodiscard]] std::vector<std::string> names(const FoundMail& found) const {
    std::vector<std::string> list;
    list.reserve(found.messages.size());
    for (const StoredMessage& message : found.messages)
      list.push_back(message.name().substr(folder.path().native().size() + 1));
    return list;
  }
  test::ScratchFolder folder;
};

TEST_F(MailSource, ReadsAnMboxUnescaped) {
  const FoundMail found = find_mail({{folder.write("mbox", "\xEF\xBB\xBF\n" + std::string(mbox))}});
  ASSERT_THAT(names(found), ElementsAre("mbox:1", "mbox:2", "mbox:3"));
  EXPECT_THAT(found.messages[0].read(), testing::EndsWith("\nFrom escaped\n>From twice\n\n"));
  EXPECT_THAT(found.messages[2].read(), testing::EndsWith("Three\n\nText"));
}

TEST_F(MailSource, ReadsAMaildirButNotItsSubfolders) {
  folder.write("new/2", letter);
  folder.write("cur/1:2,S", mbox);
  folder.write("tmp/3", letter);
  folder.write("dovecot-uidlist", "3 V1");
  folder.write(".Junk/cur/4", letter);
  const FoundMail found = find_mail({{folder.path()}});
  EXPECT_THAT(names(found), ElementsAre("cur/1:2,S", "new/2"));
  EXPECT_THAT(describe(found.skipped),
              testing::AllOf(HasSubstr("Skipped 1 (a subfolder"), HasSubstr(".Junk")));
}

TEST_F(MailSource, SaysWhatItSkipsInAFolder) {
  folder.write("a.eml", letter);
  folder.write("old/b", mbox);
  folder.write("photo.png", "\x89PNG\r\n");
  folder.write("nothing", "");
  std::filesystem::create_directory_symlink(folder.path(), folder.path() / "loop");
  const FoundMail found = find_mail({{folder.path()}});
  EXPECT_THAT(names(found), ElementsAre("a.eml", "old/b:1", "old/b:2", "old/b:3"));
  EXPECT_THAT(describe(found.skipped),
              testing::AllOf(HasSubstr("1 (not mail)"), HasSubstr("1 (empty)"), HasSubstr("1 (a linked")));
}

TEST_F(MailSource, TheMoreSpecificPathWinsAndSpamWinsATie) {
  for (const auto* name : {"M/cur/1", "M/.Junk/cur/2", "M/.Junk/cur/3", "M/.Work/cur/4", "F/a", "F/Bad/b"})
    folder.write(name, letter);
  std::filesystem::create_directory_symlink(folder.path() / "M/.Junk", folder.path() / "F/link");
  const auto at = [&](const char* name, Label label) { return MailPath{folder.path() / name, label}; };
  using enum Label;
  const FoundMail found = find_sorted_mail({at("M", ham), at("M/.Junk/", ham), at("M/.Work/cur", ham),
                                            at("M/.Junk/cur/3", ham), at("F", ham), at("F/.", ham),
                                            at("M/../M/.Junk", spam), at("F/link", ham), at("F/Bad", spam)});
  std::vector<std::string> labelled;
  labelled.reserve(found.messages.size());
  for (const StoredMessage& message : found.messages)
    labelled.push_back(message.path.back() + std::string(name_of(message.label)));
  EXPECT_THAT(labelled, testing::UnorderedElementsAre("1ham", "2spam", "3ham", "4ham", "aham", "bspam"));
  EXPECT_EQ(describe(found.skipped), "");
}

TEST_F(MailSource, JunkAndTrashInsideAFolderAreNotGoodMail) {
  for (const auto* name : {"Inbox", "Trash", "Junk.mbox/mbox"}) folder.write(name, mbox);
  folder.write("spam.eml", letter);
  EXPECT_THAT(names(find_sorted_mail({{folder.path()}})),
              ElementsAre("Inbox:1", "Inbox:2", "Inbox:3", "spam.eml"));
  EXPECT_EQ(find_sorted_mail({{folder.path(), Label::spam}}).messages.size(), 10);
}

TEST_F(MailSource, GuessesAtAMissingFirstLineOnlyWhereNoNameSpeaksAgainstIt) {
  const std::string more = "\nFrom a@example.org Mon Jan  4 09:15:00 2027\n" + std::string(letter);
  const std::string two = std::string(letter) + more;
  const std::vector<std::tuple<std::string, std::string, std::size_t>> cases = {
      {"Inbox", two + more, 3}, {"Inbox", two, 1},     {"old.MBOX", two, 2},
      {"a.eml", two + more, 1}, {"17", two + more, 1}, {"cur/1.mbox.test:2,S", two + more, 1}};
  for (const auto& [name, text, count] : cases)
    EXPECT_EQ(find_sorted_mail({{folder.write(name, text)}}).messages.size(), count) << name;
  EXPECT_EQ(find_mail({{folder.write("Inbox", two + more)}}).messages.size(), 1);
}

TEST_F(MailSource, AMissingPathIsAnError) {
  EXPECT_THAT(test::error_of([] { find_mail({{"/no/such/mail"}}); }),
              HasSubstr("/no/such/mail: No such file"));
}

TEST_F(MailSource, ReadsAnIndexAsPeopleSaveIt) {
  const auto paths =
      read_index(folder.write("index", "\xEF\xBB\xBF# mail\r\nSPAM\tdata/a b.eml \r\n\r\n  ham /absolute"));
  ASSERT_EQ(paths.size(), 2);
  EXPECT_EQ(paths[0].path, folder.path() / "data/a b.eml");
  EXPECT_EQ(paths[0].label, Label::spam);
  EXPECT_EQ(paths[1].path, "/absolute");
  EXPECT_THAT(test::error_of([&] { read_index(folder.write("index", "ham a\n\njunk b\n")); }),
              HasSubstr("index:3: expected"));
}

}  // namespace
}  // namespace junkd
