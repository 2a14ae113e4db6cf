#include "storage/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <system_error>

namespace junkd::sqlite {
namespace {

// Under the ten seconds after which Dovecot kills `junkd learn`, which then still has time to spool.
constexpr int lock_patience_ms = 3000;

}  // namespace

Query::~Query() { sqlite3_reset(statement_); }

bool Query::next_row() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_.check(result);
  return result == SQLITE_ROW;
}

std::int64_t Query::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Query::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Query::bind(int position, std::int64_t number) {
  database_.check(sqlite3_bind_int64(statement_, position, number));
}

void Query::bind(int position, std::string_view text) {
  database_.check(sqlite3_bind_text64(statement_, position, text.empty() ? "" : text.data(), text.size(),
                                      SQLITE_STATIC, SQLITE_UTF8));
}

void Query::bind(int position, Blob blob) {
  database_.check(
      sqlite3_bind_blob64(statement_, position, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC));
}

Database::Database(std::filesystem::path file) : file_(std::move(file)), handle_(nullptr, sqlite3_close) {
  // An absolute name cannot be mistaken for a URI.
  const std::string name = file_ == in_memory ? file_ : std::filesystem::absolute(file_);
  sqlite3* handle = nullptr;
  const int result =
      sqlite3_open_v2(name.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(result);
  sqlite3_busy_timeout(handle, lock_patience_ms);
}

void Database::run_script(const char* sql) {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::roll_back() noexcept {
  if (sqlite3_get_autocommit(handle_.get()) == 0)
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::checkpoint() noexcept {
  sqlite3_busy_timeout(handle_.get(), 0);
  sqlite3_wal_checkpoint_v2(handle_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(handle_.get(), lock_patience_ms);
}

void Database::move_into_memory() {
  Database copy(in_memory);
  copy.file_ = file_;
  sqlite3_backup* backup = sqlite3_backup_init(copy.handle_.get(), "main", handle_.get(), "main");
  const int result = backup == nullptr ? SQLITE_NOMEM : sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (result != SQLITE_DONE) copy.check(result);
  statements_.clear();
  std::swap(handle_, copy.handle_);
}

sqlite3_stmt* Database::prepared(const char* sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v3(handle_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  return statements_.try_emplace(sql, statement, sqlite3_finalize).first->second.get();
}

Error Database::damaged(std::string_view how) const {
  return {
      Fault::bad_data,
      fmt::format("the database {} is damaged ({}): put a backup in its place with 'junkd restore FILE', or "
                  "move it away and train again",
                  file_.native(), how)};
}

void Database::check(int result) const {
  if (result == SQLITE_OK) return;
  std::string cause = sqlite3_errmsg(handle_.get());
  if (result == SQLITE_CANTOPEN || result == SQLITE_IOERR) {
    cause += ": " + std::generic_category().message(sqlite3_system_errno(handle_.get()));
  }
  const auto failure = [&](Fault fault, std::string_view cure) {
    return Error(fault, fmt::format("cannot use the database {} ({}): {}", file_.native(), cause, cure));
  };
  switch (result) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:  // such as a missing table
      throw damaged(cause);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      throw failure(Fault::try_again, "close the other program that has it open");
    case SQLITE_FULL:
      throw failure(Fault::io, "free some space on its disk");
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
    case SQLITE_READONLY:
      throw failure(Fault::not_permitted, "it and its folder must belong to the account that runs junkd");
    default:
      throw failure(Fault::io, "check its disk");
  }
}

}  // namespace junkd::sqlite
