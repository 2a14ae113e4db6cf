#include "daemon/doors/control/door.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>

#include "daemon/doors/control/protocol.hpp"
#include "daemon/service/log.hpp"
#include "tests/support/scratch_folder.hpp"

namespace junkd {
namespace {

using control::Operation;
using testing::HasSubstr;

constexpr uid_t mail_account = 61'001;
constexpr uid_t stranger = 61'002;

std::string letter(const std::string& text) {
  return "From: a@example.org\nSubject: " + text + "\n\n" + text + "\n";
}

class ControlDoor : public testing::Test {
 protected:
  ControlDoor() { configure_log(*service.settings()); }

  // The reply's content, to a request that arrives in pieces of `piece_size`.
  std::string exchange(std::optional<uid_t> uid, std::string_view request,
                       std::size_t piece_size = SIZE_MAX) {
    const auto conversation = control_door(service)({.uid = uid});
    std::string reply;
    for (; !request.empty(); request.remove_prefix(std::min(piece_size, request.size()))) {
      if (conversation->receive(request.substr(0, piece_size), reply) != Conversation::Next::work) continue;
      const auto done = std::make_shared<std::promise<void>>();
      conversation->work([done] { done->set_value(); });
      done->get_future().wait();
      conversation->receive({}, reply);
    }
    return reply.substr(control::length_size);
  }

  // "done", or the text of the refusal.
  std::string outcome(uid_t uid, Operation operation, const auto& arguments) {
    const std::string reply = exchange(uid, control::frame(control::version, operation, arguments));
    codec::Decoder decoder(reply);
    return decoder.next<std::uint8_t>() == 0 ? "done" : decoder.next<std::string>();
  }

  std::string teach(uid_t uid, const std::string& user, const std::string& text = "Hello",
                    Label label = Label::spam) {
    return outcome(uid, Operation::teach,
                   TeachRequest{.items = {{letter(text), label}}, .user = user, .source = "forged"});
  }

  test::ScratchFolder folder;
  Service service{{.state = folder.path(),
                   .min_lessons = 5,
                   .mail_accounts = {std::to_string(mail_account)},
                   .log_level = "error"},
                  Service::Role::daemon};
};

TEST_F(ControlDoor, AnswersTheSameWholeAndByteByByte) {
  const std::string request =
      control::frame(control::version, Operation::explain, control::JudgeRequest{letter("Hi")});
  const std::string reply = exchange(stranger, request);
  EXPECT_EQ(codec::Decoder(std::string_view(reply).substr(1)).next<Explanation>().judgement.verdict,
            Verdict::not_ready);
  EXPECT_EQ(exchange(stranger, request, 1), reply);
}

TEST_F(ControlDoor, RefusesWhatIsMalformedOrTooLarge) {
  EXPECT_THAT(exchange(stranger, codec::encode(std::uint32_t{1U << 30U})), HasSubstr("at most 16 MiB"));
  EXPECT_THAT(exchange(stranger, control::frame()), HasSubstr("cut short"));
  EXPECT_THAT(exchange(stranger, control::frame(std::uint8_t{99}, Operation::status)),
              HasSubstr("different releases"));
  EXPECT_THAT(outcome(stranger, Operation::teach, std::uint32_t{0xFFFFFFFF}), HasSubstr("cut short"));
  EXPECT_THAT(exchange(std::nullopt, control::frame(control::version, Operation::status)),
              HasSubstr("unix socket"));
}

TEST_F(ControlDoor, AnOrdinaryAccountTeachesOnlyInItsOwnName) {
  EXPECT_THAT(teach(stranger, "alice"), HasSubstr("mail_accounts"));
  EXPECT_EQ(teach(stranger, ""), "done");
  const LessonListing listing = service.lessons({}, 10);
  ASSERT_EQ(listing.batches.size(), 1);
  EXPECT_EQ(listing.batches[0].user, std::to_string(stranger));
  EXPECT_EQ(listing.batches[0].source, std::to_string(stranger));
}

TEST_F(ControlDoor, AMailAccountTeachesForAnybodyButDoesNotAdminister) {
  EXPECT_EQ(teach(mail_account, "Alice+lists@example.org"), "done");
  EXPECT_EQ(service.lessons({.user = "alice@example.org"}, 10).spam, 1);
  EXPECT_THAT(outcome(mail_account, Operation::check, control::Nothing{}), HasSubstr("admin_accounts"));
  EXPECT_THAT(outcome(mail_account, Operation::restore, control::Nothing{}), HasSubstr("admin_accounts"));
  EXPECT_EQ(outcome(::geteuid(), Operation::check, control::Nothing{}), "done");
}

TEST_F(ControlDoor, OnlyAdministratorsUndoOrSeeTheLessonsOfOthers) {
  teach(mail_account, "alice");
  teach(::geteuid(), "");
  for (const char* user : {"alice", ""}) {
    EXPECT_THAT(outcome(stranger, Operation::undo, control::ListRequest{{.user = user}}),
                HasSubstr("admin_accounts"));
  }
  EXPECT_THAT(outcome(stranger, Operation::explain, control::JudgeRequest{letter("Hi"), "alice"}),
              HasSubstr("own name"));
  EXPECT_EQ(outcome(stranger, Operation::undo, control::ListRequest{}), "done");
  EXPECT_EQ(service.status().spam_lessons, 2);
}

TEST_F(ControlDoor, ScansAndLessonsAndReloadsRunTogether) {
  std::atomic<int> errors = 0;
  {
    const std::jthread scanner([&](const std::stop_token& stop) {
      for (int i = 0; !stop.stop_requested(); ++i) {
        errors +=
            service.scan(letter("cheap pills"), {"milter", "ID", "user1"}).verdict == Verdict::error ? 1 : 0;
        if (i % 50 == 0) service.reload(*service.settings());
        std::this_thread::yield();
      }
    });
    std::vector<std::jthread> teachers;
    teachers.reserve(3);
    for (const std::string user : {"", "user1", "user2"}) {
      teachers.emplace_back([&, user] {
        for (int i = 0; i < 40; ++i) {
          const std::string text = (i % 2 == 0 ? "meeting notes " : "cheap pills ") + std::to_string(i);
          errors += teach(mail_account, user, text, i % 2 == 0 ? Label::ham : Label::spam) == "done" ? 0 : 1;
        }
      });
    }
  }
  EXPECT_EQ(errors, 0);
  EXPECT_EQ(service.check().lessons, 120);
}

}  // namespace
}  // namespace junkd
