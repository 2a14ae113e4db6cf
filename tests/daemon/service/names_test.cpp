#include <gmock/gmock.h>

#include "daemon/service/explanation_text.hpp"
#include "daemon/service/live_state.hpp"
#include "daemon/service/time_text.hpp"
#include "daemon/service/user_map.hpp"
#include "tests/support/scratch_folder.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;

std::string user_for(const UserMap& map, std::string_view address) {
  return map.user_for(address, [](std::string_view user) { return user == "carol"; });
}

TEST(UserMap, IgnoresCaseBracketsAndDetail) {
  const UserMap map({});
  EXPECT_EQ(user_for(map, "<Alice+Shop@Example.ORG>"), "alice@example.org");
  EXPECT_EQ(user_for(map, "+1555@example.org"), "+1555@example.org");
  EXPECT_EQ(user_for(map, ""), "");
}

TEST(UserMap, FindsASystemAccountByItsAddress) {
  EXPECT_EQ(user_for(UserMap({}), "Carol+x@example.org"), "carol");
}

TEST(UserMap, FallsBackOnAMailboxThatAnAliasOfAnotherDomainHides) {
  const test::ScratchFolder folder;
  const UserMap map({folder.write("aliases", "info: root\n")});
  EXPECT_EQ(map.user_for("info@b.test", [](auto user) { return user == "info@b.test"; }), "info@b.test");
  EXPECT_EQ(map.user_for("info@b.test", [](auto user) { return user == "info"; }), "root");
  EXPECT_EQ(map.user_for("info@b.test", [](auto) { return true; }), "root");
}

TEST(UserName, OnlyAnAddressHasADetail) {
  EXPECT_EQ(user_named("<Ann+Shop@Example.ORG>"), "ann@example.org");
  EXPECT_EQ(user_named("Ann+Shop"), "ann+shop");
}

TEST(UserName, IsTrustedOnlyAsListed) {
  const Settings settings{.trusted_users = {"X@Example.org", "y"}};
  const auto is_trusted = [&](const char* user) {
    return fit_rules_for(settings).scope_of({user}) == site_scope;
  };
  for (const char* user : {"", "x@example.org", "y"}) EXPECT_TRUE(is_trusted(user)) << user;
  for (const char* user : {"x", "x@other.test", "y@example.org"}) EXPECT_FALSE(is_trusted(user)) << user;
}

TEST(UserMap, FollowsAliasesThatNameOneUser) {
  const test::ScratchFolder folder;
  const UserMap map(
      {folder.write(
           "aliases",
           "\xEF\xBB\xBF# comment\r\nPostmaster: root\r\n\r\nroot:\r\n  carol\r\nlist: \"|/bin/list\"\r\n"),
       folder.write(
           "virtual",
           "info@example.org\tAlice@example.org\nteam@example.org alice@example.org,\n  bob@example.org\n"
           "bob@example.org bob@example.org\nalice@example.org alice@example.org\n@example.org "
           "alice@example.org\n"
           "@old.example @example.org\nping@loop.example pong@loop.example\npong@loop.example "
           "ping@loop.example\n")});
  for (const auto& [address, user] : {std::pair{"postmaster@example.net", "carol"},
                                      {"INFO+x@example.org", "alice@example.org"},
                                      {"team@example.org", "team@example.org"},
                                      {"anyone@example.org", "alice@example.org"},
                                      {"bob@old.example", "bob@example.org"},
                                      {"list@example.net", "list@example.net"},
                                      {"ping@loop.example", "ping@loop.example"}}) {
    EXPECT_EQ(user_for(map, address), user) << address;
  }
}

TEST(UserMap, NamesTheLineOfAnAliasWithoutATarget) {
  const test::ScratchFolder folder;
  EXPECT_THAT(test::error_of([&] { UserMap({folder.write("virtual", "\nlonely@example.org\n")}); }),
              testing::HasSubstr("virtual:2: "));
}

TEST(UserName, MustBeFitToStoreAndShow) {
  EXPECT_NO_THROW(check_user_name("zoë@example.org"));
  for (const std::string& bad :
       {std::string("a\nb"), std::string("\xFF"), std::string(321, 'a'), std::string(" <> ")}) {
    EXPECT_THROW(check_user_name(bad), Error);
  }
}

TEST(TimeText, ReadsAgesAndDates) {
  const Time now = parse_time("2027-01-31T14:00:05Z", {});
  EXPECT_EQ(time_text(now), "2027-01-31T14:00:05Z");
  EXPECT_EQ(parse_time("2027-01-31 15:00+01:00", {}), now - 5s);
  EXPECT_EQ(parse_time("90m", now), now - 90min);
  EXPECT_EQ(parse_time("2W", now), now - 14 * 24h);
  EXPECT_EQ(parse_time("2027-01-31", {}) + 1h, parse_time("2027-01-31T01:00", {}));
  for (const char* bad :
       {"", "7", "yesterday", "01/02/2027", "2027-13-01", "2027-02-31", "27-01-31", "-3d"}) {
    EXPECT_THROW(parse_time(bad, now), Error) << bad;
  }
}

TEST(PosteriorText, NeverRoundsUpToAThreshold) {
  EXPECT_EQ(posterior_text(0.89999), "0.8999");
  EXPECT_EQ(posterior_text(0.9), "0.9000");
}

}  // namespace
}  // namespace junkd
