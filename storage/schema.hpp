#pragma once

#include <span>

#include "storage/sqlite.hpp"

namespace junkd {

// The script at position N takes a database from schema version N to N + 1. Released scripts never change.
std::span<const char* const> schema_migrations();

// The schema version of a junkd database, or 0 for an empty one. Throws Error for another program's
// database or a newer junkd's.
int schema_version(sqlite::Database& database, std::span<const char* const> migrations = schema_migrations());

// Brings a database, which may be empty, to the latest version: wholly or not at all.
void migrate(sqlite::Database& database, std::span<const char* const> migrations = schema_migrations());

}  // namespace junkd
