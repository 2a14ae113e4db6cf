#include "daemon/service/spool.hpp"

#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "daemon/service/log.hpp"
#include "tests/support/scratch_folder.hpp"

namespace junkd {
namespace {

using namespace std::string_literals;
using namespace std::chrono_literals;

class Spool : public testing::Test {
 protected:
  Spool() { configure_log(*service.settings()); }

  void read_until_gone(const std::filesystem::path& file) {
    const SpoolReader reader(service);
    for (int tries = 0; tries < 6000 && std::filesystem::exists(file); ++tries)
      std::this_thread::sleep_for(10ms);
  }

  test::ScratchFolder folder;
  Service service{{.state = folder.path(), .log_level = "error"}, Service::Role::daemon};
};

TEST_F(Spool, TheReleasedFormatIsLearntAndRubbishIsLeft) {
  const std::string rubbish = folder.write("spool/0.feedback", "junkd feedback 1\ncut short");
  read_until_gone(folder.write(
      "spool/1.feedback",
      "junkd feedback 1\n\x40\x42\x0F\0\0\0\0\0\x03\0\0\0ann\x01\x01\x0E\0\0\0Subject: x\n\nHi"s));
  const LessonListing listing = service.lessons({.user = "ann"}, 1);
  ASSERT_EQ(listing.spam, 1);
  EXPECT_EQ(listing.batches[0].taught_at, Time(1s));
  EXPECT_TRUE(std::filesystem::exists(rubbish));
}

TEST_F(Spool, TheLastWordOnAMessageStands) {
  const std::filesystem::path spool = folder.path() / "spool";
  for (const Label label : {Label::spam, Label::ham}) {
    spool_feedback(StateFolder(folder.path()), {"Subject: x\n\nHi", label}, "ann");
    std::this_thread::sleep_for(1ms);
  }
  std::set<std::filesystem::path> files(std::filesystem::directory_iterator(spool), {});
  std::erase_if(files, [](const auto& file) { return file.extension() != ".feedback"; });
  read_until_gone(*files.rbegin());
  EXPECT_EQ(service.status().ham_lessons, 1);
  EXPECT_EQ(service.status().spam_lessons, 0);
}

}  // namespace
}  // namespace junkd
