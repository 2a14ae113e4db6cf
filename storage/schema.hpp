#pragma once

#include <span>

#include "storage/sqlite.hpp"

namespace junkd {

// Runs inside a transaction, and throws Error.
using Migration = void (*)(sqlite::Database&);

// The one at position N takes a database from schema version N to N + 1. Released ones never change.
std::span<const Migration> schema_migrations();

// The schema version of a junkd database, or 0 for an empty one. Throws Error for another program's
// database or a newer junkd's.
int schema_version(sqlite::Database& database, std::span<const Migration> migrations = schema_migrations());

// Brings a database, which may be empty, to the latest version: wholly or not at all.
void migrate(sqlite::Database& database, std::span<const Migration> migrations = schema_migrations());

}  // namespace junkd
