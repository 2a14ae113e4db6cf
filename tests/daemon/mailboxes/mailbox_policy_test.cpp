#include "daemon/mailboxes/training/mailbox_policy.hpp"

#include <gtest/gtest.h>

#include <sstream>

namespace junkd {
namespace {

using enum FolderRole;

constexpr Time day(int number) { return Time(std::chrono::days(20'000 + number)); }

MailStore::Entry entry(const std::string& flags, int arrived = 100) {
  MailStore::Entry made{.arrived = day(arrived)};
  std::istringstream words(flags);
  for (std::string flag; words >> flag;) made.flags.push_back(flag);
  return made;
}

constexpr Habits attentive{day(50), day(100), day(100), day(60)};

// "spam", "ham" or "-".
std::string_view meaning(FolderRole role, const std::string& flags, const std::string& headers = "",
                         const Habits& habits = attentive, int arrived = 100) {
  const Tag tag = tag_of(headers + "\nSubject: x\n\n", "X-Junkd", "X-Spam-Flag");
  const Finding finding = finding_for(sign_of(role, entry(flags)), tag, day(arrived), habits);
  return finding.label ? name_of(*finding.label) : "-";
}

TEST(MailboxPolicy, WhatEachMessageSays) {
  struct Case {
    FolderRole role;
    const char* flags;
    const char* headers;
    const char* says;
  };
  for (const auto& [role, flags, headers, says] : std::initializer_list<Case>{
           {inbox, "\\SEEN", "", "ham"},
           {inbox, "\\Seen", "X-Junkd: ham; p=0.01", "ham"},
           {inbox, "\\Seen", "X-Junkd: not-ready; needs more", "ham"},
           {inbox, "\\Seen", "X-Junkd: unsure; p=0.6", "-"},
           {inbox, "\\Seen", "X-Junkd: spam; p=0.99", "ham"},  // out of Junk
           {inbox, "", "", "-"},
           {inbox, "\\Flagged", "X-Junkd: unsure; p=0.6", "ham"},
           {inbox, "\\Answered \\Deleted", "", "-"},
           {inbox, "\\Seen \\Draft", "", "-"},
           {inbox, "\\Seen $Junk", "", "-"},
           {inbox, "\\Seen $Junk $NotJunk", "", "ham"},
           {kept, "\\Seen", "X-Junkd: spam; p=0.99", "ham"},
           {archive, "", "", "-"},
           {unknown, "\\Seen", "", "ham"},
           {unknown, "\\Seen", "X-Spam-Flag: YES", "-"},  // perhaps a bin
           {sent, "\\Seen \\Answered", "", "-"},
           {drafts, "\\Seen", "", "-"},
           {trash, "\\Seen", "X-Junkd: unsure; p=0.8", "-"},
           {trash, "\\Seen \\Answered", "", "ham"},
           {trash, "", "", "-"},
           {trash, "", "X-Junkd: unsure; p=0.3", "-"},
           {trash, "", "X-Junkd: unsure; p=0.8", "spam"},
           {trash, "", "X-Junkd: spam; p=0.99", "-"},  // Junk was emptied
           {junk, "\\Recent", "", "spam"},
           {junk, "\\Recent", "X-Junkd: ham; p=0.01", "spam"},
           {junk, "\\Recent", "X-Junkd: unsure; p=0.6", "-"},
           {junk, "", "X-Junkd: unsure; p=0.6", "spam"},
           {junk, "", "X-Junkd: spam; p=0.99", "spam"},
           {junk, "", "X-Junkd: spam; p=0.95", "-"},
           {junk, "\\Recent", "X-Junkd: spam; p=0.99", "-"},
           {junk, "\\Seen \\Answered", "", "-"},
           {junk, "NonJunk", "", "-"},
           {junk, "\\Seen \\Deleted", "", "-"},
       }) {
    EXPECT_EQ(meaning(role, flags, headers), says) << name_of(role) << ' ' << flags << ' ' << headers;
  }
}

TEST(MailboxPolicy, JunkingANewsletterThatWasReadMayBeAMatterOfTaste) {
  const auto ground = [](const std::string& flags, const std::string& headers) {
    return finding_for(sign_of(junk, entry(flags)), tag_of(headers + "\n\n", "X-Junkd", "X-Spam-Flag"))
        .ground;
  };
  EXPECT_EQ(ground("\\Seen", "List-Unsubscribe: <x>"), Ground::taste);
  EXPECT_EQ(ground("", "List-Unsubscribe: <x>"), Ground::act);
  EXPECT_EQ(ground("\\Seen", "From: ann@example.org"), Ground::act);
}

TEST(MailboxPolicy, AFlagAloneIsJunkdsOwnOnMailSinceTheFirstLook) {
  EXPECT_EQ(meaning(junk, "", "X-Spam-Flag: YES", attentive, 49), "spam");
  EXPECT_EQ(meaning(junk, "", "X-Spam-Flag: YES", attentive, 51), "-");
}

TEST(MailboxPolicy, TaggedMailInTheInboxIsNoRescueWhereNothingFilesIt) {
  EXPECT_EQ(meaning(inbox, "\\Seen", "X-Junkd: spam; p=0.99", attentive, 59), "-");
}

TEST(MailboxPolicy, HabitsLapseAfterAMonth) {
  for (const auto& [role, flags, headers] :
       {std::tuple(inbox, "\\Seen", "X-Junkd: ham; p=0.01"), std::tuple(junk, "", "X-Junkd: spam; p=0.99"),
        std::tuple(trash, "", "X-Junkd: unsure; p=0.8")}) {
    EXPECT_NE(meaning(role, flags, headers, attentive, 130), "-");
    EXPECT_EQ(meaning(role, flags, headers, attentive, 131), "-");
  }
}

TEST(MailboxPolicy, OnlyAChoiceShowsThatSomebodySorts) {
  const auto sorts_until = [](FolderRole role, const std::vector<MailStore::Entry>& entries) {
    Habits habits;
    habits.observe(role, entries, day(100));
    return habits.sorts_until;
  };
  EXPECT_EQ(sorts_until(inbox, {entry("\\Seen", 1), entry("\\Seen", 2), entry("\\Recent", 3)}), Time());
  EXPECT_EQ(sorts_until(junk, {entry("\\Seen", 1)}), Time());
  EXPECT_EQ(sorts_until(trash, {entry("", 1)}), Time());
  EXPECT_EQ(sorts_until(inbox, {entry("", 1), entry("\\Seen", 2)}), day(1));
  EXPECT_EQ(sorts_until(inbox, {entry("\\Answered", 5)}), day(5));
  EXPECT_EQ(sorts_until(sent, {entry("\\Seen", 7)}), day(7));
  EXPECT_EQ(sorts_until(sent, {entry("\\Seen", 7000)}), day(100));
}

TEST(MailboxPolicy, SpecialUsesComeBeforeNames) {
  const std::vector<MailStore::Folder> all = {{.name = "Rusl", .special_use = "\\Junk"},
                                              {.name = "Work", .special_use = "\\Trash"},
                                              {.name = "Geymsla", .special_use = "\\Archive"},
                                              {.name = "Archive", .special_use = "\\All \\Archive"}};
  const std::vector<std::string> site_kept = {"Lists/spam-research", "*"};
  const auto role = [&](const std::string& name) { return role_in_mailbox({name}, all, site_kept); };
  EXPECT_EQ(role_in_mailbox(all[0], all, {}), junk);
  EXPECT_EQ(role_in_mailbox(all[1], all, {}), trash);
  EXPECT_EQ(role_in_mailbox(all[3], all, {}), std::nullopt);
  EXPECT_EQ(role_in_mailbox({"Geymsla/2020"}, all, {}), archive);
  EXPECT_EQ(role("Work/Family"), trash);
  EXPECT_EQ(role("Workshop"), kept);
  EXPECT_EQ(role("Spam"), junk);
  EXPECT_EQ(role("Not spam"), kept);
  EXPECT_EQ(role("Lists/spam-research"), archive);
  for (const char* name : {"Rusl/Family", "Archive/Junk", "Archive/Spam 2020", "LearnSpam", "Quarantine"})
    EXPECT_EQ(role(name), std::nullopt) << name;
}

}  // namespace
}  // namespace junkd
