#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string_view>

#include "core/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

// A thin owner of SQLite's handles. Failures are Errors that name the file and the cure: try_again if it is
// locked, bad_data if it is damaged, otherwise io or not_permitted. One thread at a time.
namespace junkd::sqlite {

// As a file name: a database that lives only as long as its connection.
constexpr const char* in_memory = ":memory:";

struct Blob {
  std::string_view bytes;
};

inline Blob blob_of(std::span<const std::uint8_t> bytes) {
  return {{reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
}

class Database;

// One run of a statement. It does not copy the text and blobs that it is given.
class Query {
 public:
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  bool next_row();
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::string_view bytes(int column) const;  // until the next row

 private:
  friend class Database;

  template <typename... Values>
  Query(const Database& database, sqlite3_stmt* statement, const Values&... values)
      : database_(database), statement_(statement) {
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
  }
  void bind(int position, std::int64_t number);
  void bind(int position, std::string_view text);
  void bind(int position, Blob blob);

  const Database& database_;
  sqlite3_stmt* statement_;
};

class Database {
 public:
  // The file must exist.
  explicit Database(std::filesystem::path file);

  // `sql` is a literal with one statement, which is prepared once.
  template <typename... Values>
  Query query(const char* sql, const Values&... values) {
    return Query(*this, prepared(sql), values...);
  }
  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    Query(*this, prepared(sql), values...).next_row();
  }
  template <typename... Values>
  std::int64_t integer(const char* sql, const Values&... values) {
    Query result(*this, prepared(sql), values...);
    return result.next_row() ? result.integer(0) : 0;
  }

  void run_script(const char* sql);
  void roll_back() noexcept;  // if a transaction is open

  // Empties the write-ahead log into the file, as far as readers allow without waiting.
  void checkpoint() noexcept;

  // Goes on with a copy in memory, and closes the file.
  void move_into_memory();

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] Error damaged(std::string_view how) const;

 private:
  friend class Query;

  sqlite3_stmt* prepared(const char* sql);
  void check(int result) const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

}  // namespace junkd::sqlite
