#include "storage/shared_log.hpp"

#include <fmt/core.h>

#include <random>

#include "storage/codec.hpp"
#include "storage/sqlite.hpp"

namespace junkd {
namespace {

// Covers the tables below and the records in them.
constexpr std::int64_t log_format = 2;

// The timeouts keep a host that hangs in a transaction from holding up the others. The outbox is emptied on
// the strength of a commit, so that must be on the disk.
constexpr const char* session_script = R"(
  SET statement_timeout = '60s';
  SET idle_in_transaction_session_timeout = '15s';
  SET default_transaction_isolation = 'read committed';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
  LISTEN junkd_log;
)";

constexpr const char* tables_script = R"(
  SELECT pg_advisory_xact_lock(x'6A756E6B'::bigint);
  CREATE TABLE IF NOT EXISTS junkd_cluster (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    id bigint NOT NULL, log_format bigint NOT NULL, feature_format bigint NOT NULL, hash_seed bigint NOT NULL,
    head bigint NOT NULL DEFAULT 0, horizon bigint NOT NULL DEFAULT 0);
  CREATE TABLE IF NOT EXISTS junkd_log (
    user_name bytea, message bytea, PRIMARY KEY (user_name, message),
    position bigint NOT NULL UNIQUE, changed_at bigint NOT NULL, lesson bytea, features bytea,
    written timestamptz NOT NULL DEFAULT now());
  ALTER TABLE junkd_log ALTER features SET STORAGE EXTERNAL;
)";

// No change counts as later than its arrival, so a host whose clock is ahead cannot outvote the next day's.
constexpr const char* append_entry = R"(
  INSERT INTO junkd_log AS held (user_name, message, position, changed_at, lesson, features)
  VALUES ($1, $2, $3, least($4, (extract(epoch FROM now()) * 1000000)::bigint), $5, $6)
  ON CONFLICT (user_name, message) DO UPDATE SET
    position = $3, written = now(), changed_at = greatest(held.changed_at, excluded.changed_at),
    lesson = CASE WHEN $4 >= held.changed_at THEN $5 ELSE held.lesson END,
    features = CASE WHEN $4 >= held.changed_at THEN $6 ELSE held.features END
)";

// Older entries stay as they are, since their records say what they are. Hosts of an older release see the
// new formats and keep to themselves until they are upgraded too.
constexpr const char* raise_formats = R"(
  WITH raised AS (
    UPDATE junkd_cluster SET log_format = $1, feature_format = $2
    WHERE log_format <= $1 AND feature_format <= $2 RETURNING id)
  UPDATE junkd_log SET changed_at = (extract(epoch FROM written) * 1000000)::bigint
  WHERE changed_at > extract(epoch FROM written) * 1000000 AND EXISTS (SELECT FROM raised)
)";

constexpr const char* drop_removals = R"(
  WITH removals AS (
    SELECT position, written, row_number() OVER (ORDER BY position DESC) AS rank FROM junkd_log WHERE lesson IS NULL),
  dropped AS (
    DELETE FROM junkd_log WHERE position IN (
      SELECT position FROM removals WHERE written < now() - $1::bigint * interval '1 second' OR rank > $2::bigint)
    RETURNING position)
  UPDATE junkd_cluster SET horizon = greatest(horizon, (SELECT max(position) FROM dropped))
)";

LessonKey key_in(const postgres::Rows& rows, int row) {
  return {std::string(rows.bytes(row, 0).value_or("")),
          codec::Decoder(rows.bytes(row, 1).value_or("")).next<MessageId>()};
}

}  // namespace

SharedLog::SharedLog(const std::string& uri) : connection_(uri) {
  connection_.run_script(session_script);
  if (!connection_.query("SELECT to_regclass('junkd_log')").bytes(0, 0))
    connection_.run_script(tables_script);
}

std::optional<SharedLog::Head> SharedLog::head() {
  const auto row =
      connection_.query("SELECT id, hash_seed, head, horizon, log_format, feature_format FROM junkd_cluster");
  if (row.size() == 0) return std::nullopt;
  if (row.integer(0, 4) > log_format || row.integer(0, 5) > feature_format) {
    throw Error(
        Fault::config,
        fmt::format("the cluster has log format {} and feature format {}, and this junkd has {} and {}: "
                    "run the same release of junkd on every host",
                    row.integer(0, 4), row.integer(0, 5), log_format, feature_format));
  }
  if (row.integer(0, 4) < log_format || row.integer(0, 5) < feature_format)
    connection_.query(raise_formats, {log_format, std::int64_t{feature_format}});
  return Head{row.integer(0, 0), static_cast<std::uint64_t>(row.integer(0, 1)), row.integer(0, 2),
              row.integer(0, 3)};
}

void SharedLog::found(std::uint64_t hash_seed, bool over_empty) {
  std::random_device entropy;
  const std::int64_t id = std::uniform_int_distribution<std::int64_t>()(entropy);
  connection_.query(
      "INSERT INTO junkd_cluster AS held (id, log_format, feature_format, hash_seed) VALUES ($1, $2, $3, $4) "
      "ON CONFLICT (single) DO UPDATE SET id = $1, hash_seed = $4 WHERE held.head = 0 AND $5::bigint = 1",
      {id, log_format, std::int64_t{feature_format}, static_cast<std::int64_t>(hash_seed),
       std::int64_t{over_empty ? 1 : 0}});
}

void SharedLog::renew(std::int64_t cluster) {
  connection_.query("UPDATE junkd_cluster SET id = id + 1 WHERE id = $1", {cluster});
}

void SharedLog::append(std::int64_t cluster, const std::vector<Entry>& entries) {
  // Positions come from a row that stays locked until the commit. A sequence would hand them out sooner,
  // but transactions could then commit out of order, and a reader would pass over the slower one.
  const auto count = static_cast<std::int64_t>(entries.size());
  connection_.run_script("BEGIN");
  const auto head = connection_.query(
      "UPDATE junkd_cluster SET head = head + $1 WHERE id = $2 RETURNING head", {count, cluster});
  if (head.size() == 0) throw Error(Fault::try_again, "the cluster has been founded anew");
  std::int64_t position = head.integer(0, 0) - count;
  connection_.begin_pipeline(append_entry);
  for (const Entry& entry : entries) {
    connection_.send({std::string_view(entry.key.user), sqlite::blob_of(entry.key.message).bytes, ++position,
                      entry.changed_at.time_since_epoch().count(), entry.lesson, entry.features});
  }
  connection_.end_pipeline();
  connection_.run_script("NOTIFY junkd_log; COMMIT");
}

std::vector<SharedLog::Entry> SharedLog::entries_after(std::int64_t position, std::size_t most) {
  const auto rows = connection_.query(
      "SELECT user_name, message, changed_at, lesson, features, position FROM junkd_log WHERE position > $1 "
      "ORDER BY position LIMIT $2",
      {position, static_cast<std::int64_t>(most)});
  std::vector<Entry> entries;
  entries.reserve(static_cast<std::size_t>(rows.size()));
  for (int row = 0; row < rows.size(); ++row) {
    entries.push_back({key_in(rows, row), Time(Time::duration(rows.integer(row, 2))),
                       std::optional<std::string>(rows.bytes(row, 3)),
                       std::optional<std::string>(rows.bytes(row, 4)), rows.integer(row, 5)});
  }
  return entries;
}

std::set<LessonKey> SharedLog::lesson_keys() {
  const auto rows = connection_.query("SELECT user_name, message FROM junkd_log WHERE lesson IS NOT NULL");
  std::set<LessonKey> keys;
  for (int row = 0; row < rows.size(); ++row) keys.insert(key_in(rows, row));
  return keys;
}

void SharedLog::compact(std::chrono::seconds age, std::size_t most) {
  connection_.run_script("BEGIN; SELECT FROM junkd_cluster FOR UPDATE");
  connection_.query(drop_removals, {age.count(), static_cast<std::int64_t>(most)});
  connection_.run_script("COMMIT");
}

}  // namespace junkd
