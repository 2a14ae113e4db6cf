#include "storage/store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "core/ascii.hpp"
#include "core/file.hpp"
#include "storage/records.hpp"
#include "storage/schema.hpp"

namespace junkd {
namespace {

constexpr std::size_t slots_per_record = 32'768;

sqlite::Database open_database(const std::filesystem::path& file, Store::Access access) {
  try {
    sqlite::Database database(file);
    schema_version(database);
    return database;
  } catch (const Error& error) {
    if (access != Store::Access::read || error.fault() != Fault::io) throw;
  }
  // Sharing the file takes an index beside it, for which a full disk has no room.
  sqlite::Database database(file);
  database.run_script("PRAGMA locking_mode = EXCLUSIVE");
  return database;
}

}  // namespace

template <typename Read>
auto Store::blaming_the_file(Read read) {
  try {
    return read();
  } catch (const records::Damaged& damage) {
    throw database_.damaged(damage.what());
  }
}

Store::Store(const std::filesystem::path& file, Access access)
    : access_(access), database_(open_database(file, access)) {
  const int version = schema_version(database_);
  if (access == Access::write) {
    prepare_for_writing(version);
  } else if (version == 0) {
    throw Error(Fault::bad_data, fmt::format("{} holds no junkd model", file.native()));
  } else if (version < std::ssize(schema_migrations())) {
    database_.move_into_memory();
    blaming_the_file([&] { migrate(database_); });
  }
  const std::int64_t format = database_.integer("SELECT value FROM facts WHERE name = 'feature_format'");
  if (format > feature_format) {
    throw Error(Fault::config,
                fmt::format("{} has feature format {}, and this junkd reads up to {}: upgrade junkd",
                            file.native(), format, feature_format));
  }
  if (format < feature_format && access == Access::write)
    database_.run("UPDATE facts SET value = ? WHERE name = 'feature_format'", std::int64_t{feature_format});
  hash_seed_ = committed_hash_seed_ =
      static_cast<std::uint64_t>(database_.integer("SELECT value FROM facts WHERE name = 'hash_seed'"));
  outbox_.load();
}

void Store::prepare_for_writing(int version) {
  if (version > 0 && version < std::ssize(schema_migrations()))
    copy_to(database_.file().parent_path() / fmt::format("schema-{}.db", version));
  // Pages of 16 KiB hold several lessons' features with little slack.
  if (version == 0) database_.run_script("PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL");
  database_.run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;"
      "PRAGMA wal_autocheckpoint = 64; PRAGMA journal_size_limit = 1048576; PRAGMA cache_size = -4096;"
      "PRAGMA temp_store = MEMORY");
  blaming_the_file([&] { migrate(database_); });
  try {
    if (database_.integer("PRAGMA auto_vacuum") == 0)
      database_.run_script("PRAGMA auto_vacuum = FULL; VACUUM");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // Until a start finds room for this, the file merely cannot shrink.
  }
}

void Store::set_hash_seed(std::uint64_t seed) {
  database_.run("UPDATE facts SET value = ? WHERE name = 'hash_seed'", static_cast<std::int64_t>(seed));
  hash_seed_ = seed;
}

void Store::freeze() { database_.run_script("BEGIN; SELECT count(*) FROM facts"); }

std::unique_ptr<Ledger> Store::load(const FitRules& rules) {
  // One that writes has the state's lock.
  if (access_ == Access::read) freeze();
  auto ledger = std::make_unique<Ledger>();
  for (auto rows = database_.query("SELECT record FROM lessons"); rows.next_row();) {
    Lesson lesson = blaming_the_file([&] { return records::decode_lesson(rows.bytes(0)); });
    if (ledger->book().find(lesson.key) != nullptr) throw database_.damaged("a lesson is there twice");
    ledger->adopt(std::move(lesson));
  }
  std::optional<Fit> fit = load_fit();
  if (!fit || fit->rules != rules) {
    fit.reset();
    fit = refit(ledger->begin_refit(rules), *this);
    if (access_ == Access::write) save(*fit);
  }
  ledger->install(std::move(*fit), *this);
  database_.roll_back();
  return ledger;
}

std::optional<Fit> Store::load_fit() {
  auto head = database_.query("SELECT record FROM fit");
  if (!head.next_row()) return std::nullopt;
  return blaming_the_file([&] {
    const auto bytes = static_cast<std::size_t>(database_.integer("SELECT sum(length(record)) FROM counts"));
    CountTable counts(bytes / sizeof(CountTable::Entry));
    for (auto rows = database_.query("SELECT record FROM counts ORDER BY id"); rows.next_row();)
      counts.add(records::decode_counts(rows.bytes(0)));
    return records::decode_fit(head.bytes(0), std::move(counts));
  });
}

void Store::save(const Fit& fit) {
  try {
    database_.run_script("BEGIN IMMEDIATE; DELETE FROM fit; DELETE FROM counts");
    database_.run("INSERT INTO fit VALUES (?)", sqlite::Blob{records::encode(fit)});
    for (std::span rest = fit.model->counts().slots(); !rest.empty();) {
      const auto some = rest.first(std::min(slots_per_record, rest.size()));
      database_.run("INSERT INTO counts (record) VALUES (?)", sqlite::Blob{records::encode(some)});
      rest = rest.subspan(some.size());
    }
    database_.run("COMMIT");
  } catch (...) {
    database_.roll_back();
    throw;
  }
  database_.checkpoint();
}

TrafficPrior Store::traffic() {
  auto row = database_.query("SELECT value FROM facts WHERE name = 'traffic'");
  return row.next_row() ? blaming_the_file([&] { return records::decode_traffic(row.bytes(0)); })
                        : TrafficPrior{};
}

void Store::save(const TrafficPrior& traffic) {
  database_.run("REPLACE INTO facts VALUES ('traffic', ?)", sqlite::Blob{records::encode(traffic)});
}

std::string Store::mailbox_notes(std::int64_t place) {
  auto row = database_.query("SELECT record FROM mailboxes WHERE place = ?", place);
  return row.next_row() ? blaming_the_file([&] { return records::decode_notes(row.bytes(0)); }) : "";
}

void Store::save_mailbox_notes(std::int64_t place, std::string_view notes, Time now) {
  database_.run("REPLACE INTO mailboxes VALUES (?, ?, ?)", place, now.time_since_epoch().count(),
                sqlite::Blob{records::encode_notes(notes)});
  database_.run("DELETE FROM mailboxes WHERE written_at < ?",
                (now - std::chrono::years(1)).time_since_epoch().count());
}

void Store::begin() {
  database_.run("BEGIN IMMEDIATE");
  if (std::exchange(rolled_back_, false)) outbox_.load();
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
  outbox_.note(change.key(), change.at);
}

void Store::commit(bool stale) {
  if (stale) database_.run("DELETE FROM fit");
  database_.run("COMMIT");
  committed_hash_seed_ = hash_seed_;
}

void Store::roll_back() noexcept {
  database_.roll_back();
  hash_seed_ = committed_hash_seed_;
  rolled_back_ = true;
}

std::shared_ptr<const Features> Store::features_of(const LessonKey& key) {
  auto row = database_.query(
      "SELECT features.record FROM lessons JOIN features ON lesson = id WHERE user = ? AND message = ?",
      key.user, sqlite::blob_of(key.message));
  if (!row.next_row()) throw database_.damaged("a lesson has lost its features");
  return std::make_shared<const Features>(
      blaming_the_file([&] { return records::decode_features(row.bytes(0)); }));
}

std::size_t Store::check(const Ledger* ledger) {
  // Pages that were read before would hide what has happened to the file since.
  database_.run_script("PRAGMA shrink_memory");
  if (auto row = database_.query("PRAGMA integrity_check(1)"); row.next_row() && row.bytes(0) != "ok") {
    throw database_.damaged(ascii::printable(row.bytes(0)));
  }
  std::size_t all = 0;
  std::size_t standing = 0;
  std::int64_t with_features = 0;
  bool differs = false;
  for (auto rows = database_.query("SELECT record FROM lessons"); rows.next_row(); ++all) {
    const Lesson lesson = blaming_the_file([&] { return records::decode_lesson(rows.bytes(0)); });
    standing += lesson.stands() ? 1 : 0;
    with_features += lesson.features_kept && features_of(lesson.key) ? 1 : 0;
    const Lesson* in_memory = ledger == nullptr ? &lesson : ledger->book().find(lesson.key);
    differs = differs || in_memory == nullptr || *in_memory != lesson;
  }
  if (with_features != database_.integer("SELECT count(*) FROM features"))
    throw database_.damaged("it has features of a lesson that is missing");
  if (const std::optional<Fit> fit = load_fit()) check_sum(*fit);
  if (ledger == nullptr) return standing;
  if (differs || all != ledger->book().all().size())
    throw database_.damaged("it differs from the model in memory");
  check_sum(ledger->fit());
  return standing;
}

void Store::check_sum(const Fit& fit) {
  Fit sum{.model = std::make_shared<Model>(CountTable(fit.model->counts().size()))};
  for (const auto& [key, contribution] : fit.contributions) {
    const std::shared_ptr<const Features> features = features_of(key);
    auto row = database_.query("SELECT record FROM lessons WHERE user = ? AND message = ?", key.user,
                               sqlite::blob_of(key.message));
    row.next_row();
    sum.set(records::decode_lesson(row.bytes(0)), *features, contribution);
  }
  if (sum.model->counts() != fit.model->counts() || sum.model->totals() != fit.model->totals())
    throw database_.damaged("its counts are not the sum of its lessons");
}

void Store::copy_to(const std::filesystem::path& backup) {
  database_.checkpoint();
  const File draft(backup.native() + ".partial", O_WRONLY | O_CREAT | O_TRUNC);
  try {
    database_.run("VACUUM INTO ?", std::filesystem::absolute(draft.path()).native());
    rename_durably(draft, backup);
  } catch (...) {
    ::unlink(draft.path().c_str());
    throw;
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
