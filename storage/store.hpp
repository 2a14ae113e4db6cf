#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "core/learning/ledger.hpp"
#include "core/model/traffic_prior.hpp"
#include "storage/count_log.hpp"
#include "storage/outbox.hpp"
#include "storage/sqlite.hpp"

namespace junkd {

// The model in its SQLite file. One thread at a time; members throw Error.
class Store final : public Archive {
 public:
  enum class Access : std::uint8_t { read, write };

  // For writing, an empty file becomes a new model, and an old one is migrated.
  Store(const std::filesystem::path& file, Access access);

  [[nodiscard]] std::uint64_t hash_seed() const { return hash_seed_; }
  void set_hash_seed(std::uint64_t seed);  // in a transaction, and only while there are no lessons

  // The lessons and counts of one instant.
  [[nodiscard]] std::unique_ptr<Ledger> load();

  [[nodiscard]] TrafficPrior traffic();
  void save(const TrafficPrior& traffic);

  // Changes are recorded between begin() and commit(), which returns once they and `counts`, their result,
  // are on the disk. After an Error, call roll_back().
  void begin();
  void record(const Change& change) override;
  void commit(const CountTable& counts);
  void roll_back() noexcept;

  Features features_of(const Lesson& lesson) override;

  // Reads everything and proves that the stored counts are the sum of the stored lessons, and that `ledger`
  // has the same lessons and counts. Throws Error (bad_data) otherwise.
  void check(const Ledger& ledger);

  [[nodiscard]] std::size_t bytes_on_disk() const;
  [[nodiscard]] Outbox& outbox() { return outbox_; }

 private:
  // Names the file and the cure in what a record's decoding throws.
  template <typename Read>
  auto blaming_the_file(Read read);

  sqlite::Database database_;
  CountLog count_log_{database_};
  Outbox outbox_{database_};
  std::uint64_t hash_seed_ = 0;
  std::uint64_t committed_hash_seed_ = 0;
};

}  // namespace junkd
