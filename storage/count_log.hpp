#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/learning/lesson.hpp"
#include "storage/sqlite.hpp"

namespace junkd {

// The counts in the database: a snapshot of the table, and the changes made since. A row for each feature
// would make one lesson dirty a thousand pages; this way it appends one record, and once the changes outgrow
// the snapshot a new snapshot replaces both.
class CountLog {
 public:
  explicit CountLog(sqlite::Database& database) : database_(database) {}

  CountTable load();

  // Within a transaction: begin(), note() each change, then save() with the counts that resulted.
  void begin();
  void note(const Change& change);
  void save(const CountTable& counts);

 private:
  void write_snapshot(const CountTable& counts);

  sqlite::Database& database_;
  std::vector<std::string> noted_;
  std::size_t change_bytes_ = 0;  // stored and noted
  std::size_t snapshot_bytes_ = 0;
};

}  // namespace junkd
