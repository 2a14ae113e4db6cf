#include "daemon/mailboxes/files/folder_role.hpp"

#include <gtest/gtest.h>
#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <cstdlib>
#include <fstream>
#include <set>

#include "core/ascii.hpp"
#include "core/file.hpp"

namespace junkd {
namespace {

using enum FolderRole;

void expect_role(FolderRole role, std::initializer_list<const char*> folders,
                 const std::vector<std::string>& site_kept = {}) {
  for (const char* folder : folders) EXPECT_EQ(role_of(folder, site_kept), role) << folder;
}

TEST(FolderRole, EveryListedNameHasItsRoleAndNoOther) {
  for (const FolderRole role : {inbox, junk, trash, drafts, sent, archive, kept}) {
    for (const std::string_view name : folder_names(role)) {
      EXPECT_EQ(role_of(name), role) << name;
      EXPECT_EQ(name.find_first_of("./<>$"), std::string_view::npos) << name;
    }
  }
}

TEST(FolderRole, CasePrefixSeparatorAndUnicodeFormDoNotMatter) {
  expect_role(junk,
              {"JUNK", "junk e-MAIL", "INBOX.Spam", "Inbox/Junk", "СПАМ", "Courrier inde\u0301sirable"});
  expect_role(trash, {"ÉLÉMENTS SUPPRIMÉS", "INBOX.корзина", "[Gmail]/Bin", "Mail/Kosz"});
  expect_role(inbox, {"INBOX", "inbox"});
  expect_role(sent, {"INBOX/Sent Items"});
}

TEST(FolderRole, AFolderInsideAnotherIsNeverJunkAndTrashPrevails) {
  expect_role(trash,
              {"Trash.Work", "Trash/Junk", "Junk.2020", "Archive/Spam", "Lists.Spam", "Archive.Trash.Old"});
  expect_role(archive, {"Archive.2026", "INBOX.Archives.2026.Acme"});
  expect_role(kept, {"Work", "Mail/Receipts"});
}

TEST(FolderRole, AnUnlistedNameHoldsNoGoodMail) {
  // "Personal/" may be a namespace's prefix.
  expect_role(unknown,
              {"", ".", "Ruslafata", "INBOX.Ruslafata", "Personal/Ruslafata", "Binder", "Junkers", "\xFF"});
  EXPECT_FALSE(holds_good_mail(unknown));
}

TEST(FolderRole, TheSiteMayVouchForNamesButNotForAKnownBin) {
  expect_role(archive, {"acme", "INBOX.Acme.Offers", "Äpfel/Birnen"}, {"Acme", "äpfel.birnen", "/"});
  expect_role(unknown, {"Acme2", "Äpfel", "Other/Acme"}, {"Acme", "äpfel.birnen", "/"});
  expect_role(kept, {"Anything", "Any/Thing"}, {"*"});
  expect_role(trash, {"Kosz", "Trash.Anything"}, {"*", "Kosz"});
}

// Each name on a line, also in lower and upper case where Sieve would not take those for the same.
std::string junk_names_for_sieve() {
  std::string lines;
  for (const std::string_view name : folder_names(junk)) {
    icu::UnicodeString text = icu::UnicodeString::fromUTF8(name);
    std::string lower;
    std::string upper;
    text.toLower(icu::Locale::getRoot()).toUTF8String(lower);
    text.toUpper(icu::Locale::getRoot()).toUTF8String(upper);
    std::set<std::string> seen;
    for (const std::string& spelling : {std::string(name), lower, upper}) {
      if (seen.insert(ascii::lower(spelling)).second) lines += "<" + spelling + ">";
    }
    lines += '\n';
  }
  return lines;
}

TEST(FolderRole, SieveHasTheSameNamesOfJunk) {
  const std::string path = JUNKD_SOURCE_DIR "/config/dovecot/sieve/learn-moves.sieve";
  const std::string script = read_text_file(path, 1 << 20);
  const std::size_t begin = script.find('\n', script.find("text:")) + 1;
  const std::string names = junk_names_for_sieve();
  const std::string wanted = script.substr(0, begin) + names + script.substr(script.find(".\n;", begin));
  if (std::getenv("JUNKD_REWRITE_SIEVE") != nullptr) std::ofstream(path) << wanted;
  EXPECT_EQ(read_text_file(path, 1 << 20), wanted) << "folder_names.cpp says how to rewrite it";
  EXPECT_LT(names.size() + folder_names(junk).size(), 4000U)
      << "with CRLF, Sieve would cut the variable short";
}

}  // namespace
}  // namespace junkd
