#include "storage/schema.hpp"

#include <fmt/core.h>

#include <array>

namespace junkd {
namespace {

constexpr int application_id = 0x6A756E6B;  // "junk"

// storage/records.cpp has the layout of the records.
constexpr std::array migrations_by_version = {R"(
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
)"};

}  // namespace

std::span<const char* const> schema_migrations() { return migrations_by_version; }

int schema_version(sqlite::Database& database, std::span<const char* const> migrations) {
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

void migrate(sqlite::Database& database, std::span<const char* const> migrations) {
  if (schema_version(database, migrations) == static_cast<int>(migrations.size())) return;
  database.run_script("BEGIN IMMEDIATE");
  try {
    for (const char* script : migrations.subspan(schema_version(database, migrations)))
      database.run_script(script);
    database.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                                    application_id, migrations.size())
                            .c_str());
  } catch (...) {
    database.roll_back();
    throw;
  }
}

}  // namespace junkd
