#include "storage/store.hpp"

#include <gmock/gmock.h>

#include "storage/backup.hpp"
#include "storage/records.hpp"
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
    learner.shrink(1000, time_now());
    store.commit(ledger->is_stale({}));
    learner.commit();
    refit_if_stale();
  }

  void refit_if_stale() {
    if (!ledger->is_stale({})) return;
    Fit fit = *refit(ledger->begin_refit({}), store);
    store.save(fit);
    ledger->install(std::move(fit), store);
  }

  [[nodiscard]] std::vector<double> scores() const {
    test::FeatureMaker probes(999);
    std::vector<double> log_odds;
    for (const char* user : {"", "alice", "bob"}) {
      for (const Label label : both_labels) {
        const auto features = probes.next(label).features;
        log_odds.push_back(judge(*features, ledger->model().look_up(*features, user, {}), {}).log_odds());
      }
    }
    return log_odds;
  }

  Store store;
  std::unique_ptr<Ledger> ledger = store.load({});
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
                           {.label = label, .training = true, .at = open.learner.next_moment(time_now())},
                           message.features);
      }
    });
    return open.scores();
  }

  std::string check() {
    return error_of([&] {
      OpenStore open(state.database());
      open.store.check(open.ledger.get());
    });
  }

  void tamper(const char* sql) { sqlite::Database(state.database()).run_script(sql); }

  test::ScratchFolder folder;
  StateFolder state{folder.path() / "state"};
};

// Random teaching, relabelling, forgetting, undoing and expiry, on a few messages and users.
class RandomHistory {
 public:
  explicit RandomHistory(std::uint32_t seed) : random_(seed), maker_(seed) {
    for (std::size_t i = 0; i < 150; ++i) messages_.push_back(maker_.next(both_labels[i % 2]));
  }

  void step(Learner& learner) {
    learner.set_rules({.min_lessons = {10, 10}},
                      {.lessons = 100 + pick(80), .bytes = 200'000 + pick(400'000)});
    const std::string user = std::array{"", "", "alice", "bob"}[pick(4)];
    const std::size_t action = pick(10);
    const auto batch = static_cast<std::int64_t>(++batches_);
    if (action < 7) {
      const bool training = action < 2;
      const std::size_t first = pick(messages_.size());
      for (std::size_t i = 0, count = training ? pick(40) : 1; i < count; ++i) {
        const std::size_t which = (first + i * (1 + action)) % messages_.size();
        const Teaching teaching{.label = both_labels[(which + (pick(5) == 0 ? 1 : 0)) % 2],
                                .training = training,
                                .batch = batch,
                                .at = learner.next_moment(time_now())};
        learner.teach({user, messages_[which].id}, teaching, messages_[which].features);
      }
    } else if (action < 9) {
      learner.forget({user, messages_[pick(messages_.size())].id}, learner.next_moment(time_now()));
    } else {
      const std::int64_t since = batch - static_cast<std::int64_t>(pick(8));
      learner.undo([&](const LessonKey& key,
                       const Teaching& teaching) { return key.user == user && teaching.batch >= since; },
                   time_now());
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
      open->store.roll_back();
      open->learner.roll_back();
      open->refit_if_stale();
      ASSERT_EQ(open->scores(), before) << "step " << step;
    } else {
      open->transact([&] { history.step(open->learner); });
    }
    if (step % 10 != 0) continue;
    ASSERT_EQ(error_of([&] { open->store.check(open->ledger.get()); }), "no error") << "step " << step;
    auto reopened = std::make_unique<OpenStore>(state.database());
    ASSERT_EQ(reopened->scores(), open->scores()) << "step " << step;
    sqlite::Database(state.database()).run("DELETE FROM fit");
    ASSERT_EQ(OpenStore(state.database()).scores(), open->scores()) << "refitted at step " << step;
    if (step % 50 == 0) open = std::move(reopened);
  }
  open->transact([&] { open->learner.undo([](const auto&, const auto&) { return true; }, time_now()); });
  EXPECT_EQ(open->ledger->model().counts().size(), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyHistory, testing::Range(1U, 7U));

TEST_F(StoreTest, CheckFindsALostLesson) {
  train();
  ASSERT_EQ(check(), "no error");
  tamper("DELETE FROM lessons WHERE id = 1");
  EXPECT_THAT(check(), HasSubstr("a lesson that is missing"));
}

TEST_F(StoreTest, CheckFindsLostCounts) {
  train();
  tamper("DELETE FROM counts WHERE id = 1");
  EXPECT_THAT(check(), HasSubstr("not the sum of its lessons"));
}

// As a release would have stored it that had one field fewer, and other tokens in the first.
TEST_F(StoreTest, AFieldCanBeAddedOrChangedWhileAllOtherCountsSurvive) {
  train();
  std::vector<std::uint8_t> versions(field_versions.begin(), field_versions.end() - 1);
  --versions.front();
  std::map<LessonKey, Features> stored;
  {
    OpenStore open(state.database());
    sqlite::Database database(state.database());
    database.run("UPDATE fit SET record = ?", sqlite::Blob{records::encode(open.ledger->fit(), versions)});
    for (const Lesson& lesson : open.ledger->book().all()) {
      Features features = stored[lesson.key] = *open.store.features_of(lesson.key);
      features.hashes.resize(features.ends[versions.size() - 1]);
      database.run("UPDATE features SET record = ? WHERE lesson = (SELECT id FROM lessons WHERE message = ?)",
                   sqlite::Blob{records::encode(features, versions)}, sqlite::blob_of(lesson.key.message));
    }
  }
  OpenStore open(state.database());
  EXPECT_EQ(open.store.check(open.ledger.get()), 200);
  for (std::size_t field = 0; field < field_count; ++field) {
    const bool survives = field > 0 && field < versions.size();
    EXPECT_EQ(open.ledger->model().totals().at("").spam[field] > 0, survives) << field;
    for (const auto& [key, features] : stored) {
      const auto expected = features.of(field).first(survives ? features.of(field).size() : 0);
      ASSERT_TRUE(std::ranges::equal(open.store.features_of(key)->of(field), expected));
    }
  }
  EXPECT_LT(open.scores()[0], -2);
  EXPECT_GT(open.scores()[1], 2);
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
  std::vector<Migration> migrations(schema_migrations().begin(), schema_migrations().end());
  const int current = static_cast<int>(migrations.size());
  sqlite::Database database(state.database());
  migrations.push_back([](sqlite::Database& old) { old.run_script("ALTER TABLE lessons ADD note"); });
  migrations.push_back([](sqlite::Database&) { throw Error(Fault::io, "half way"); });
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
