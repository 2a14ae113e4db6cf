#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "core/learning/ledger.hpp"
#include "core/model/traffic_prior.hpp"
#include "storage/outbox.hpp"
#include "storage/sqlite.hpp"

namespace junkd {

// The model in its SQLite file: the lessons, and the latest Fit of them, which saves a refit at each start.
// One thread at a time; members throw Error.
class Store final : public Archive {
 public:
  enum class Access : std::uint8_t { read, write };

  // For writing, an empty file becomes a new model, and one of an older schema is copied to schema-N.db
  // beside it and then migrated. For reading, the file is never changed, and the disk may be full.
  Store(const std::filesystem::path& file, Access access);

  [[nodiscard]] std::uint64_t hash_seed() const { return hash_seed_; }
  void set_hash_seed(std::uint64_t seed);  // in a transaction, and only while there are no lessons

  // From now on, a Store for reading sees no change that others make.
  void freeze();

  // The lessons of one instant. They are refitted unless the stored Fit is theirs, and made by these `rules`.
  [[nodiscard]] std::unique_ptr<Ledger> load(const FitRules& rules);

  // In a transaction of its own. `fit` has no tail yet.
  void save(const Fit& fit);

  [[nodiscard]] TrafficPrior traffic();
  void save(const TrafficPrior& traffic);

  // What training from mailboxes has noted of the one at `place`; empty if nothing. Notes are saved within a
  // transaction, and dropped when they have not been saved for a year.
  [[nodiscard]] std::string mailbox_notes(std::int64_t place);
  void save_mailbox_notes(std::int64_t place, std::string_view notes, Time now);

  // Changes are recorded between begin() and commit(), which returns once they are on the disk. If they have
  // left the Ledger `stale`, the stored Fit is dropped. After an Error, call roll_back().
  void begin();
  void record(const Change& change) override;
  void commit(bool stale);
  void roll_back() noexcept;

  std::shared_ptr<const Features> features_of(const LessonKey& key) override;

  // Reads everything, proves that the stored counts are the sum of the stored lessons, and returns how many
  // of those stand. With a `ledger`, proves that of its counts too. Throws Error (bad_data) otherwise.
  std::size_t check(const Ledger* ledger = nullptr);

  // Moves all that is committed into the file itself, wherever that is by now, and writes a backup.
  void copy_to(const std::filesystem::path& backup);

  [[nodiscard]] std::size_t bytes_on_disk() const;
  [[nodiscard]] Outbox& outbox() { return outbox_; }
  [[nodiscard]] const Outbox& outbox() const { return outbox_; }

 private:
  // Names the file and the cure in what a record's decoding throws.
  template <typename Read>
  auto blaming_the_file(Read read);

  void prepare_for_writing(int version);
  [[nodiscard]] std::optional<Fit> load_fit();
  void check_sum(const Fit& fit);

  const Access access_;
  sqlite::Database database_;
  Outbox outbox_{database_};
  std::uint64_t hash_seed_ = 0;
  std::uint64_t committed_hash_seed_ = 0;
  bool rolled_back_ = false;
};

}  // namespace junkd
