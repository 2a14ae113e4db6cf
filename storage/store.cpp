#include "storage/store.hpp"

#include <fmt/core.h>

#include <system_error>

#include "core/ascii.hpp"
#include "storage/records.hpp"
#include "storage/schema.hpp"

namespace junkd {

template <typename Read>
auto Store::blaming_the_file(Read read) {
  try {
    return read();
  } catch (const records::Damaged& damage) {
    throw database_.damaged(damage.what());
  }
}

Store::Store(const std::filesystem::path& file, Access access) : database_(file) {
  const int version = schema_version(database_);
  if (access == Access::read) {
    if (version == 0) throw Error(Fault::bad_data, fmt::format("{} holds no junkd model", file.native()));
    if (version < static_cast<int>(schema_migrations().size())) migrate(database_);
  } else {
    // Pages of 16 KiB hold several lessons' features with little slack.
    database_.run_script(
        "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA "
        "secure_delete = FAST;"
        "PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -4096;"
        "PRAGMA temp_store = MEMORY");
    migrate(database_);
  }
  const std::int64_t format = database_.integer("SELECT value FROM facts WHERE name = 'feature_format'");
  if (format != feature_format) {
    throw Error(Fault::config, fmt::format("{} has feature format {}, and this junkd reads {}: upgrade junkd",
                                           file.native(), format, feature_format));
  }
  hash_seed_ = committed_hash_seed_ =
      static_cast<std::uint64_t>(database_.integer("SELECT value FROM facts WHERE name = 'hash_seed'"));
}

void Store::set_hash_seed(std::uint64_t seed) {
  database_.run("UPDATE facts SET value = ? WHERE name = 'hash_seed'", static_cast<std::int64_t>(seed));
  hash_seed_ = seed;
}

std::unique_ptr<Ledger> Store::load() {
  return blaming_the_file([&] {
    // An unfinished query holds the read transaction, so the counts are of the same instant.
    auto rows = database_.query("SELECT record FROM lessons");
    bool more = rows.next_row();
    auto ledger = std::make_unique<Ledger>(more ? count_log_.load() : CountTable());
    for (; more; more = rows.next_row()) {
      Lesson lesson = records::decode_lesson(rows.bytes(0));
      if (ledger->book().find(lesson.key) != nullptr) throw database_.damaged("a lesson is there twice");
      ledger->adopt(std::move(lesson));
    }
    ledger->settle();
    return ledger;
  });
}

TrafficPrior Store::traffic() {
  auto row = database_.query("SELECT value FROM facts WHERE name = 'traffic'");
  return row.next_row() ? blaming_the_file([&] { return records::decode_traffic(row.bytes(0)); })
                        : TrafficPrior{};
}

void Store::save(const TrafficPrior& traffic) {
  database_.run("REPLACE INTO facts VALUES ('traffic', ?)", sqlite::Blob{records::encode(traffic)});
}

void Store::begin() {
  database_.run("BEGIN IMMEDIATE");
  count_log_.begin();
  outbox_.begin();
}

void Store::record(const Change& change) {
  const std::string& user = change.key().user;
  const sqlite::Blob message = sqlite::blob_of(change.key().message);
  if (change.before && !(change.after && change.after->features_kept)) {
    database_.run(
        "DELETE FROM features WHERE lesson = (SELECT id FROM lessons WHERE user = ? AND message = ?)", user,
        message);
  }
  if (!change.after) {
    database_.run("DELETE FROM lessons WHERE user = ? AND message = ?", user, message);
  } else if (change.before) {
    database_.run("UPDATE lessons SET record = ? WHERE user = ? AND message = ?",
                  sqlite::Blob{records::encode(*change.after)}, user, message);
  } else {
    database_.run("INSERT INTO lessons (user, message, record) VALUES (?, ?, ?)", user, message,
                  sqlite::Blob{records::encode(*change.after)});
    if (change.after->features_kept) {
      database_.run("INSERT INTO features VALUES (last_insert_rowid(), ?)",
                    sqlite::Blob{records::encode(*change.features)});
    }
  }
  count_log_.note(change);
  outbox_.note(change.key(), change.at);
}

void Store::commit(const CountTable& counts) {
  count_log_.save(counts);
  database_.run("COMMIT");
  committed_hash_seed_ = hash_seed_;
}

void Store::roll_back() noexcept {
  database_.roll_back();
  hash_seed_ = committed_hash_seed_;
}

Features Store::features_of(const Lesson& lesson) {
  auto row = database_.query(
      "SELECT features.record FROM lessons JOIN features ON lesson = id WHERE user = ? AND message = ?",
      lesson.key.user, sqlite::blob_of(lesson.key.message));
  if (!row.next_row()) throw database_.damaged("a lesson has lost its features");
  Features features = blaming_the_file([&] { return records::decode_features(row.bytes(0)); });
  if (sizes_of(features) != lesson.sizes) throw database_.damaged("a lesson has another's features");
  return features;
}

void Store::check(const Ledger& ledger) {
  // Pages that were read before would hide what has happened to the file since.
  database_.run_script("PRAGMA shrink_memory");
  if (auto row = database_.query("PRAGMA integrity_check(1)"); row.next_row() && row.bytes(0) != "ok") {
    throw database_.damaged(ascii::printable(row.bytes(0)));
  }
  const std::unique_ptr<const Ledger> stored = load();
  CountTable sum(stored->model().counts().size());
  for (const Lesson& lesson : stored->book().all()) {
    if (!lesson.features_kept && lesson.weightless()) continue;
    const Features features = features_of(lesson);
    for (const CountChange& change : lesson.count_changes(false)) change.apply(features, sum);
  }
  if (sum != blaming_the_file([&] { return count_log_.load(); })) {
    throw database_.damaged("its counts are not the sum of its lessons");
  }
  if (stored->book().all() != ledger.book().all() || sum != ledger.model().counts()) {
    throw database_.damaged("it differs from the model in memory");
  }
}

std::size_t Store::bytes_on_disk() const {
  std::size_t bytes = 0;
  for (const char* suffix : {"", "-wal"}) {
    std::error_code missing;
    const std::uintmax_t size = std::filesystem::file_size(database_.file().native() + suffix, missing);
    if (!missing) bytes += size;
  }
  return bytes;
}

}  // namespace junkd
