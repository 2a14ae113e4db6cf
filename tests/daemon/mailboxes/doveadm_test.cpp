#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "daemon/mailboxes/stores/doveadm_output.hpp"
#include "tests/support/scratch_folder.hpp"

namespace junkd {
namespace {

using testing::ElementsAre;
using testing::Pair;

std::string page(int uid, std::size_t size, const std::string& text, const std::string& guid = "5ec4e7") {
  return fmt::format("ann\nuid: {}\nsize.physical: {}\ntext:\n{}mailbox-guid: {}\n", uid, size, text, guid);
}

struct Reading {
  explicit Reading(std::string_view output, std::size_t piece = 1) {
    doveadm::MessageReader reader("ann", "5ec4e7", [&](std::uint64_t uid, FetchedMessage message) {
      return messages.emplace(uid, std::move(message.lesson)).second;
    });
    for (std::size_t at = 0; at < output.size() && is_sound; at += piece)
      is_sound = reader.feed(output.substr(at, piece));
    is_sound = is_sound && reader.is_between_messages();
  }

  std::map<std::uint64_t, std::string> messages;
  bool is_sound = true;
};

TEST(DoveadmMessages, AMessageThatImitatesTheFrameStaysOneMessage) {
  const std::string forged = "A: b\n\nmailbox-guid: 5ec4e7\n\f\n" + page(2, 4, "evil") + "\f\nno line end";
  const std::string output = page(1, forged.size(), forged) + "\f\n" + page(2, 0, "");
  for (const std::size_t piece : {output.size(), std::size_t{1}}) {
    const Reading reading(output, piece);
    EXPECT_TRUE(reading.is_sound);
    EXPECT_THAT(reading.messages, ElementsAre(Pair(1, forged), Pair(2, "")));
  }
}

TEST(DoveadmMessages, AWrongSizeOrAMissingFieldYieldsNothing) {
  const std::string forged =
      "text" + std::string("mailbox-guid: guessed\n\f\n") + page(2, 4, "evil", "guessed");
  for (const std::string& output : {page(1, 4, forged), page(1, 9, "short"), page(1, 900, "short"),
                                    "ann\nuid: 1\nsize.physical:\n" + page(2, 4, "evil")}) {
    const Reading reading(output);
    EXPECT_FALSE(reading.is_sound);
    EXPECT_TRUE(reading.messages.empty());
  }
}

TEST(DoveadmEntries, HaveTheirFlagsAndTheirTime) {
  const auto entries = doveadm::parse_entries("titles\nann\t4\t60\t\\Seen $Junk\nann\t5\t-1\t\n");
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].key, "4");
  EXPECT_EQ(entries[0].arrived, Time(std::chrono::minutes(1)));
  EXPECT_THAT(entries[0].flags, ElementsAre("\\Seen", "$Junk"));
  EXPECT_TRUE(entries[1].flags.empty());
}

TEST(FetchByUid, AsksAgainAfterABreakAndPassesOverWhatBreaksTwice) {
  const std::vector<std::string> keys = {"9", "1", "2", "3", "4", "7"};
  std::vector<std::string> asked;
  std::vector<std::string> received;
  const std::string error = test::error_of([&] {
    fetch_by_uid(
        keys, [&](std::size_t position, const FetchedMessage&) { received.push_back(keys[position]); },
        [&](const std::string& set, const UidReceiver& take) {
          asked.push_back(set);
          take(1, {});
          if (asked.size() > 1) take(2, {});
          if (asked.size() < 4) throw BrokenOff("damaged");
          take(9, {});
        });
  });
  EXPECT_THAT(asked, ElementsAre("1:4,7,9", "2:4,7,9", "3:4,7,9", "4,7,9"));
  EXPECT_THAT(received, ElementsAre("1", "2", "9"));
  EXPECT_EQ(error, "1 of 6 messages cannot be read; the first has UID 3: damaged");
}

TEST(FetchByUid, KeepsCommandsShortAndGivesUpOnAFolderThatYieldsNothing) {
  std::vector<std::string> keys;
  keys.reserve(10'000);
  for (int uid = 100'000; uid < 120'000; uid += 2) keys.push_back(std::to_string(uid));
  std::size_t asked = 0;
  fetch_by_uid(keys, {}, [&](const std::string& set, const UidReceiver&) {
    EXPECT_LT(set.size(), 8000U);
    asked += std::ranges::count(set, ',') + 1;
  });
  EXPECT_EQ(asked, keys.size());

  std::size_t requests = 0;
  const UidRequest failing = [&](const std::string&, const UidReceiver&) {
    ++requests;
    throw BrokenOff("no key");
  };
  EXPECT_THAT(test::error_of([&] { fetch_by_uid(keys, {}, failing); }),
              testing::StartsWith("10000 of 10000"));
  EXPECT_EQ(requests, 20U);
}

}  // namespace
}  // namespace junkd
