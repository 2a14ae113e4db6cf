#include "storage/store.hpp"

#include <gmock/gmock.h>

#include "storage/backup.hpp"
#include "storage/schema.hpp"
#include "tests/support/made_up_features.hpp"
#include "tests/support/scratch_folder.hpp"

namespace junkd {
namespace {

using test::error_of;
using testing::HasSubstr;

struct OpenStore {
  explicit OpenStore(const std::filesystem::path& file) : store(file, Store::Access::write) {}

  void transact(const auto& changes) {
    store.begin();
    changes();
    learner.expire(50);
    learner.settle();
    store.commit(ledger->model().counts());
    learner.commit();
  }

  [[nodiscard]] std::vector<double> scores() const {
    test::FeatureMaker probes(999);
    std::vector<double> log_odds;
    for (const char* user : {"", "alice", "bob"}) {
      for (const Label label : both_labels) {
        const auto features = probes.next(label).features;
        log_odds.push_back(judge(*features, ledger->model().look_up(*features, user, 10), {}).log_odds());
      }
    }
    return log_odds;
  }

  Store store;
  std::unique_ptr<Ledger> ledger = store.load();
  Learner learner{*ledger, store};
};

class StoreTest : public testing::Test {
 protected:
  StoreTest() { state.make_file(state.database()); }

  std::vector<double> train() {
    OpenStore open(state.database());
    test::FeatureMaker maker(1);
    open.transact([&] {
      for (std::size_t i = 0; i < 200; ++i) {
        const Label label = both_labels[i % 2];
        const auto message = maker.next(label);
        open.learner.teach({"", message.id},
                           {.label = label, .training = true, .at = open.learner.next_moment({})},
                           message.features);
      }
    });
    return open.scores();
  }

  std::string check() {
    return error_of([&] {
      OpenStore open(state.database());
      open.store.check(*open.ledger);
    });
  }

  void tamper(const char* sql) { sqlite::Database(state.database()).run_script(sql); }

  test::ScratchFolder folder;
  StateFolder state{folder.path() / "state"};
};

// Random teaching, relabelling, forgetting, undoing, rehearsing and expiry, on a few messages and users.
class RandomHistory {
 public:
  explicit RandomHistory(std::uint32_t seed) : random_(seed), maker_(seed) {
    for (std::size_t i = 0; i < 150; ++i) messages_.push_back(maker_.next(both_labels[i % 2]));
  }

  void step(Learner& learner) {
    learner.set_rules({.min_lessons = 10}, {.lessons = 60 + pick(120), .bytes = 700'000 + pick(2'000'000)});
    const std::string user = std::array{"", "", "alice", "bob"}[pick(4)];
    const std::size_t action = pick(10);
    const auto batch = static_cast<std::int64_t>(++batches_);
    if (action < 7) {
      const bool training = action < 2;
      const std::size_t first = pick(messages_.size());
      for (std::size_t i = 0, count = training ? pick(40) : 1; i < count; ++i) {
        const std::size_t which = (first + i * (1 + action)) % messages_.size();
        const Teaching teaching{both_labels[(which + (pick(5) == 0 ? 1 : 0)) % 2],
                                training,
                                user.empty(),
                                "test",
                                batch,
                                learner.next_moment({})};
        learner.teach({user, messages_[which].id}, teaching, messages_[which].features);
      }
      if (training) learner.finish_batch(user);
    } else if (action < 9) {
      learner.forget({user, messages_[pick(messages_.size())].id}, learner.next_moment({}));
    } else {
      const std::int64_t since = batch - static_cast<std::int64_t>(pick(8));
      learner.undo([&](const LessonKey& key,
                       const Teaching& teaching) { return key.user == user && teaching.batch >= since; },
                   {});
    }
  }

  std::size_t pick(std::size_t choices) { return random_() % choices; }

 private:
  std::mt19937 random_;
  test::FeatureMaker maker_;
  std::vector<test::MadeUpMessage> messages_;
  std::size_t batches_ = 0;
};

class AnyHistory : public StoreTest, public testing::WithParamInterface<std::uint32_t> {};

TEST_P(AnyHistory, KeepsTheCountsTheSumOfTheLessonsAndTheScoresAFunctionOfThem) {
  RandomHistory history(GetParam());
  auto open = std::make_unique<OpenStore>(state.database());
  for (int step = 1; step <= 200; ++step) {
    if (history.pick(10) == 0) {
      const auto before = open->scores();
      open->store.begin();
      history.step(open->learner);
      open->learner.settle();
      open->store.roll_back();
      open->learner.roll_back();
      ASSERT_EQ(open->scores(), before) << "step " << step;
    } else {
      open->transact([&] { history.step(open->learner); });
    }
    if (step % 10 != 0) continue;
    ASSERT_EQ(error_of([&] { open->store.check(*open->ledger); }), "no error") << "step " << step;
    auto reopened = std::make_unique<OpenStore>(state.database());
    ASSERT_EQ(reopened->scores(), open->scores()) << "step " << step;
    if (step % 50 == 0) open = std::move(reopened);
  }
  open->transact([&] { open->learner.undo([](const auto&, const auto&) { return true; }, {}); });
  EXPECT_EQ(open->ledger->model().counts().size(), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyHistory, testing::Range(1U, 7U));

TEST_F(StoreTest, CheckFindsALostLesson) {
  train();
  ASSERT_EQ(check(), "no error");
  tamper("DELETE FROM lessons WHERE id = 1");
  EXPECT_THAT(check(), HasSubstr("not the sum of its lessons"));
}

TEST_F(StoreTest, AFlippedBitIsFoundAndTheCureNamed) {
  train();
  tamper("UPDATE features SET record = CAST(x'01' || substr(record, 2) AS BLOB) WHERE lesson = 1");
  EXPECT_THAT(check(), testing::AllOf(HasSubstr("checksum"), HasSubstr("junkd restore")));
}

TEST_F(StoreTest, AFileThatIsNoModelIsRefusedAndLeftAlone) {
  tamper("CREATE TABLE invoices (total)");
  EXPECT_THAT(check(), HasSubstr("is not a junkd database"));
  folder.write("state/junkd.db", std::string(5000, 'x'));
  EXPECT_THAT(check(), HasSubstr("is damaged"));
  EXPECT_EQ(read_text_file(state.database(), 9999), std::string(5000, 'x'));
}

TEST_F(StoreTest, ANewerFormatIsRefused) {
  train();
  tamper("UPDATE facts SET value = 99 WHERE name = 'feature_format'");
  EXPECT_THAT(check(), HasSubstr("feature format 99"));
  tamper("PRAGMA user_version = 99");
  EXPECT_THAT(check(), HasSubstr("schema version 99"));
}

TEST_F(StoreTest, AMigrationHappensWhollyOrNotAtAll) {
  train();
  std::vector<const char*> migrations(schema_migrations().begin(), schema_migrations().end());
  const int current = static_cast<int>(migrations.size());
  sqlite::Database database(state.database());
  migrations.push_back("ALTER TABLE lessons ADD note");
  migrations.push_back("DROP TABLE missing");
  EXPECT_THROW(migrate(database, migrations), Error);
  EXPECT_EQ(schema_version(database, migrations), current);
  migrations.pop_back();
  migrate(database, migrations);
  EXPECT_EQ(schema_version(database, migrations), current + 1);
  EXPECT_EQ(database.integer("SELECT count(*) FROM lessons WHERE note IS NULL"), 200);
}

TEST_F(StoreTest, ARestoreOverADamagedDatabaseGivesIdenticalScores) {
  const auto scores = train();
  EXPECT_EQ(write_backup(state, folder.path() / "backup"), 200);
  tamper("DELETE FROM lessons WHERE id = 1");
  EXPECT_THAT(error_of([&] { write_backup(state, folder.path() / "backup"); }), HasSubstr("is damaged"));
  stage_restore(state, folder.path() / "backup");
  finish_restore(state);
  EXPECT_EQ(OpenStore(state.database()).scores(), scores);
  EXPECT_TRUE(std::filesystem::exists(state.replaced_database()));
}

TEST_F(StoreTest, ABackupReplacesNothingButABackup) {
  train();
  const std::string letter = folder.write("letter", "Dear all");
  const std::filesystem::path invoices = folder.write("invoices.db", "");
  sqlite::Database(invoices).run_script("CREATE TABLE invoices (total)");
  for (const std::filesystem::path& target : {std::filesystem::path(letter), invoices, state.database()}) {
    EXPECT_THAT(error_of([&] { write_backup(state, target); }), HasSubstr("not an earlier backup"));
  }
  EXPECT_THAT(error_of([&] { stage_restore(state, letter); }), HasSubstr("is not a backup"));
  EXPECT_THAT(error_of([&] { stage_restore(state, folder.write("empty", "")); }),
              HasSubstr("is not a backup"));
  write_backup(state, folder.path() / "backup");
  EXPECT_EQ(write_backup(state, folder.path() / "backup"), 200);
}

TEST_F(StoreTest, OnlyOneMayChangeTheState) {
  using namespace std::chrono_literals;
  {
    const File command = state.lock(false, 0ms);
    EXPECT_THAT(error_of([&] { std::ignore = state.lock(true, 20ms); }), HasSubstr("another junkd command"));
  }
  const File daemon = state.lock(true, 0ms);
  EXPECT_THAT(error_of([&] { std::ignore = state.lock(true, 1h); }), HasSubstr("another junkd daemon"));
  EXPECT_THAT(error_of([&] { std::ignore = state.lock(false, 1h); }), HasSubstr("another junkd daemon"));
}

}  // namespace
}  // namespace junkd
