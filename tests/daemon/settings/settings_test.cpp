#include "daemon/settings/settings.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <regex>

#include "daemon/settings/keys.hpp"
#include "tests/support/scratch_folder.hpp"

namespace junkd {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class SettingsTest : public testing::Test {
 protected:
  Settings load(std::string_view text, std::map<std::string, std::string> flags = {}) {
    return load_settings({std::move(flags), folder.write("junkd.toml", text)});
  }
  std::string refusal(std::string_view text) {
    return test::error_of([&] { load(text); });
  }
  test::ScratchFolder folder;
};

TEST_F(SettingsTest, AFlagBeatsAVariableWhichBeatsTheFile) {
  EXPECT_EQ(load("threshold = 0.7").threshold, 0.7);
  ::setenv("JUNKD_THRESHOLD", "0.8", 1);
  ::setenv("JUNKD_MAIL_ACCOUNTS", "vmail, 5000", 1);
  const Settings from_variables = load("threshold = 0.7");
  const Settings from_flag = load("threshold = 0.7", {{"threshold", "0.95"}});
  ::unsetenv("JUNKD_THRESHOLD");
  ::unsetenv("JUNKD_MAIL_ACCOUNTS");
  EXPECT_EQ(from_variables.threshold, 0.8);
  EXPECT_THAT(from_variables.mail_accounts, ElementsAre("vmail", "5000"));
  EXPECT_EQ(from_flag.threshold, 0.95);
}

TEST_F(SettingsTest, AMistakeIsNamedWithItsLineAndCure) {
  for (const auto& [line, cure] : std::initializer_list<std::pair<std::string, std::string>>{
           {"treshold = 0.9", "did you mean threshold?"},
           {"zzz = 1", "'junkd settings' lists them"},
           {"threshold = 90", "such as 0.9"},
           {"threshold = nan", "such as 0.9"},
           {"threshold = 0,9", "must be UTF-8, with lines like"},
           {"min_lessons = -1", "a whole number from 1"},
           {"min_lessons = [1]", "not a list"},
           {"[model]", "remove this line"},
           {"milter = \"8895\"", "write inet:HOST:PORT"},
           {"milter = \"inet:localhost:99999\"", "port from 1 to 65535"},
           {"flag_header = \"Subject\"", "starts with X-"},
           {"verdict_header = \"x-spam-flag\"", "different from"},
           {"subject_tag = \"a\\nb\"", "one line"},
           {"reject_threshold = 0.5", "at least threshold"},
           {"spamd_tell_from = [\"everyone\"]", "IP addresses"},
           {"max_lessons = 100", "4 times min_lessons"},
           {"log_format = \"xml\"", "\"json\""}}) {
    EXPECT_THAT(refusal("# comment\n\n" + line + "\n"), AllOf(HasSubstr("junkd.toml:3: "), HasSubstr(cure)))
        << line;
  }
  EXPECT_THAT(refusal("prior = 0.1\nPrior = 0.2"), HasSubstr("keep one"));
  EXPECT_THAT(refusal(std::string("\xFF\xFEp\0r\0", 6)), HasSubstr("save it as UTF-8"));
  EXPECT_THAT(test::error_of([] { load_settings({{}, "/no/such.toml"}); }), HasSubstr("/no/such.toml"));
}

TEST_F(SettingsTest, AFileAsPeopleSaveItReadsAsACleanOne) {
  EXPECT_EQ(
      describe(load(
          "\xEF\xBB\xBF\r\nThreshold = 0.95  \r\n\r\n  LOG-FORMAT = 'JSON'\r\nmilter = \"INET:25@Host\"")),
      describe(load("threshold = 0.95\nlog_format = \"json\"\nmilter = \"inet:Host:25\"\n")));
}

TEST_F(SettingsTest, PathsAreRelativeToTheFile) {
  EXPECT_EQ(load("state = \"model\"").control_socket, folder.path() / "model" / "control.sock");
}

TEST_F(SettingsTest, TheDescriptionReadsBackAndHidesTheClustersPassword) {
  const std::string description = describe(load(R"(
    subject_tag = "[Spam \"é\"]"
    prior = 0.25
    spamd = "inet:[::1]:783"
    trusted_users = ["a", "b,c"]
    cluster = "postgresql://junkd:secret@db/junkd")"));
  EXPECT_EQ(describe(settings_from_description(description)), description);
  EXPECT_THAT(description, AllOf(HasSubstr("prior = 0.25\n"), testing::Not(HasSubstr("secret"))));
  EXPECT_THAT(refusal("cluster = \"password=secret\""), testing::Not(HasSubstr("secret")));
}

TEST_F(SettingsTest, AReloadKeepsWhatNeedsARestart) {
  Settings reloaded = load("threshold = 0.99\nmilter = \"off\"");
  EXPECT_THAT(keep_startup_settings(reloaded, load("")), ElementsAre("milter"));
  EXPECT_EQ(reloaded.milter, Settings().milter);
  EXPECT_EQ(reloaded.threshold, 0.99);
}

TEST_F(SettingsTest, TheShippedFileShowsEverySettingWithItsDefault) {
  const std::string shipped = read_text_file(JUNKD_SOURCE_DIR "/config/junkd.toml", 1U << 20U);
  for (const SettingKey& key : setting_keys())
    EXPECT_THAT(shipped, HasSubstr("\n#" + std::string(key.name) + " = "));
  const std::string defaults = describe(load(""));
  EXPECT_EQ(describe(load(shipped)), defaults);
  EXPECT_EQ(describe(load(std::regex_replace(shipped, std::regex("\n#([a-z])"), "\n$1"))), defaults);
}

TEST(Address, ReadsTheSpellingsOfPostfixAndSendmail) {
  for (const auto& [written, plain] : {std::pair{"inet:127.0.0.1:25", "inet:127.0.0.1:25"},
                                       {"inet:25@localhost", "inet:localhost:25"},
                                       {"inet6:25@::1", "inet:[::1]:25"},
                                       {"inet:[::1]:25", "inet:[::1]:25"},
                                       {"local:/a:b", "unix:/a:b"}}) {
    EXPECT_EQ(Address::parse(written).text(), plain);
  }
  for (const char* bad : {"", "unix:", "inet:25", "inet::25", "inet:host:0", "tcp:host:25"})
    EXPECT_THROW(Address::parse(bad), Error) << bad;
}

}  // namespace
}  // namespace junkd
