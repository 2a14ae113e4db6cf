#include "storage/schema.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "storage/records.hpp"

namespace junkd {
namespace {

constexpr int application_id = 0x6A756E6B;  // "junk"

// storage/records.cpp has the layout of the records.
void create_tables(sqlite::Database& database) {
  database.run_script(R"(
  CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
  INSERT INTO facts VALUES ('hash_seed', random()), ('feature_format', 1);

  CREATE TABLE lessons (
    id INTEGER PRIMARY KEY, user TEXT NOT NULL, message BLOB NOT NULL, record BLOB NOT NULL,
    UNIQUE (user, message));
  CREATE TABLE features (lesson INTEGER PRIMARY KEY, record BLOB NOT NULL);

  CREATE TABLE counts (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE count_changes (id INTEGER PRIMARY KEY, record BLOB NOT NULL);

  CREATE TABLE outbox (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT NOT NULL, message BLOB NOT NULL,
    changed_at INTEGER NOT NULL, UNIQUE (user, message));
)");
}

// Weights leave the lessons, and counts are kept only as part of a Fit. The first load makes one.
void separate_weights(sqlite::Database& database) {
  for (auto rows = database.query("SELECT id, lessons.record, features.record FROM lessons "
                                  "LEFT JOIN features ON lesson = id ORDER BY id");
       rows.next_row();) {
    std::optional<Features> features;
    if (!rows.bytes(2).empty()) features = records::decode_features(rows.bytes(2));
    const Lesson lesson = records::decode_lesson(rows.bytes(1), features ? &*features : nullptr);
    database.run("UPDATE lessons SET record = ? WHERE id = ?", sqlite::Blob{records::encode(lesson)},
                 rows.integer(0));
  }
  database.run_script(
      "DROP TABLE count_changes; DELETE FROM counts; CREATE TABLE fit (record BLOB NOT NULL);"
      "CREATE TABLE mailboxes (place INTEGER PRIMARY KEY, written_at INTEGER NOT NULL, record BLOB NOT NULL);"
      "CREATE INDEX mailboxes_by_age ON mailboxes (written_at)");
}

constexpr std::array<Migration, 2> migrations_by_version = {create_tables, separate_weights};

}  // namespace

std::span<const Migration> schema_migrations() { return migrations_by_version; }

int schema_version(sqlite::Database& database, std::span<const Migration> migrations) {
  if (database.integer("SELECT count(*) FROM sqlite_schema") == 0) return 0;
  if (database.integer("PRAGMA application_id") != application_id) {
    throw Error(Fault::bad_data, fmt::format("{} is not a junkd database", database.file().native()));
  }
  const auto version = static_cast<int>(database.integer("PRAGMA user_version"));
  if (version < 1) throw database.damaged("it has no schema version");
  if (version > static_cast<int>(migrations.size())) {
    throw Error(Fault::config,
                fmt::format("{} has schema version {}, and this junkd reads up to {}: upgrade junkd",
                            database.file().native(), version, migrations.size()));
  }
  return version;
}

void migrate(sqlite::Database& database, std::span<const Migration> migrations) {
  if (schema_version(database, migrations) == static_cast<int>(migrations.size())) return;
  database.run_script("BEGIN IMMEDIATE");
  try {
    for (const Migration migration : migrations.subspan(schema_version(database, migrations)))
      migration(database);
    database.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                                    application_id, migrations.size())
                            .c_str());
  } catch (...) {
    database.roll_back();
    throw;
  }
}

}  // namespace junkd
