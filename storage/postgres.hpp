#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct pg_conn;
struct pg_result;

// A thin owner of libpq's handles. Calls block, and throw Error with a text that never holds a credential.
// After an Error the Connection must be dropped.
namespace junkd::postgres {

// A bigint, or a bytea that may be null. It does not copy bytes.
struct Value {
  Value(std::int64_t number);
  Value(std::string_view text) : bytes(text) {}
  Value(const std::optional<std::string>& text)
      : bytes(text ? std::optional<std::string_view>(*text) : std::nullopt) {}

  std::optional<std::string_view> bytes;
  std::optional<std::uint64_t> big_endian;
};

class Rows {
 public:
  explicit Rows(pg_result* result);

  [[nodiscard]] int size() const;
  [[nodiscard]] std::int64_t integer(int row, int column) const;  // of a bigint
  [[nodiscard]] std::optional<std::string_view> bytes(int row, int column) const;

 private:
  friend class Connection;
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

class Connection {
 public:
  explicit Connection(const std::string& uri);

  void run_script(const char* sql);
  Rows query(const char* sql, std::initializer_list<Value> values = {});

  // Many runs of one statement in a single round trip.
  void begin_pipeline(const char* sql);
  void send(std::initializer_list<Value> values);
  void end_pipeline();

  // Returns when a notification has come, `other_descriptor` can be read, or the time is up.
  void wait(int other_descriptor, std::chrono::milliseconds longest);

  [[nodiscard]] int socket() const;

 private:
  [[noreturn]] void fail() const;
  Rows checked(pg_result* result) const;
  bool take_notifications();

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

}  // namespace junkd::postgres
