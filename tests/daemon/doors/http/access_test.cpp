#include "daemon/doors/http/access.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "daemon/doors/http/door.hpp"
#include "daemon/doors/http/token.hpp"
#include "tests/support/scratch_folder.hpp"

namespace junkd::http {
namespace {

namespace fs = std::filesystem;

bool admitted(const std::string& host, const std::string& origin = "") {
  Settings settings;
  settings.http = Address{Address::Kind::inet, "mx.internal", 8896};
  settings.http_hosts = {"Spam.Example.org"};
  try {
    require_same_site({.host = host, .origin = origin}, settings);
    return true;
  } catch (const Error&) {
    return false;
  }
}

TEST(HttpAccess, AnswersOnlyToAddressesAndItsOwnNames) {
  for (const char* host : {"127.0.0.1:8896", "[::1]:8896", "192.0.2.7", "LocalHost:1", "spam.example.org",
                           "spam.example.org.:443", "mx.internal:8896"}) {
    EXPECT_TRUE(admitted(host)) << host;
  }
  for (const char* host : {"", "other.example", "127.0.0.1.other.example", "localhost.other.example:8896",
                           "spam.example.org.other.example", "["}) {
    EXPECT_FALSE(admitted(host)) << host;
  }
}

TEST(HttpAccess, RefusesOtherSitesPages) {
  EXPECT_TRUE(admitted("localhost:8896", "http://localhost:8896"));
  EXPECT_TRUE(admitted("127.0.0.1:8896", "https://spam.example.org"));
  EXPECT_FALSE(admitted("localhost:8896", "http://localhost:3000"));
  EXPECT_FALSE(admitted("localhost:8896", "https://other.example"));
  EXPECT_FALSE(admitted("localhost:8896", "null"));
}

TEST(HttpAccess, TakesOnlyTheWholeToken) {
  EXPECT_TRUE(carries_token({.authorization = "Bearer secret"}, "secret"));
  EXPECT_TRUE(carries_token({.authorization = "bearer  secret"}, "secret"));
  for (const char* wrong : {"", "Bearer ", "Bearer secre", "Bearer secrets", "Bearer SECRET", "secret"}) {
    EXPECT_FALSE(carries_token({.authorization = wrong}, "secret")) << wrong;
  }
}

class ConsoleToken : public testing::Test {
 protected:
  void save(const std::string& text) const { folder.write("console.token", text); }

  test::ScratchFolder folder;
  const fs::path state = folder.path();
};

TEST_F(ConsoleToken, IsMadeOnceAndIsPrivate) {
  const std::string first = ensure_token(state);
  EXPECT_EQ(ensure_token(state), first);

  save("");
  fs::permissions(token_path(state), fs::perms::all);
  EXPECT_NE(ensure_token(state), first);
  EXPECT_EQ(fs::status(token_path(state)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(ConsoleToken, MayBeTheAdministratorsOwnIfItIsLongEnough) {
  save("\xEF\xBB\xBF\r\na-token-of-my-own-choosing \r\n\r\n");
  EXPECT_EQ(ensure_token(state), "a-token-of-my-own-choosing");
  save("password\n");
  EXPECT_THROW(ensure_token(state), Error);
}

TEST_F(ConsoleToken, GoesInTheFragmentOfALinkThatABrowserCanOpen) {
  Settings settings;
  settings.state = state;
  EXPECT_THROW(sign_in_link(settings), Error);
  settings.http = Address{Address::Kind::inet, "0.0.0.0", 8896};
  EXPECT_THROW(sign_in_link(settings), Error);

  save("0123456789+0123456789");
  EXPECT_EQ(sign_in_link(settings), "http://127.0.0.1:8896/#token=0123456789%2B0123456789");
  settings.http->place = "::";
  EXPECT_TRUE(sign_in_link(settings).starts_with("http://[::1]:8896/#token="));
}

}  // namespace
}  // namespace junkd::http
