#include "storage/count_log.hpp"

#include <algorithm>

#include "storage/records.hpp"

namespace junkd {
namespace {

constexpr std::size_t slots_per_record = 32'768;

// Replaying a byte of changes takes several times as long as loading a byte of the snapshot.
std::size_t most_change_bytes(std::size_t snapshot_bytes) {
  constexpr std::size_t always_allowed = 1U << 20U;
  return std::max(always_allowed, snapshot_bytes / 2);
}

}  // namespace

void CountLog::begin() {
  noted_.clear();
  snapshot_bytes_ = static_cast<std::size_t>(database_.integer("SELECT sum(length(record)) FROM counts"));
  change_bytes_ = static_cast<std::size_t>(database_.integer("SELECT max(id) FROM count_changes"));
}

CountTable CountLog::load() {
  begin();
  CountTable counts(snapshot_bytes_ / sizeof(CountTable::Entry));
  for (auto rows = database_.query("SELECT record FROM counts ORDER BY id"); rows.next_row();) {
    counts.add(records::decode_counts(rows.bytes(0)));
  }
  for (auto rows = database_.query("SELECT record FROM count_changes ORDER BY id"); rows.next_row();) {
    records::replay_count_changes(rows.bytes(0), counts);
  }
  return counts;
}

void CountLog::note(const Change& change) {
  const std::vector<CountChange> changes = change.count_changes();
  if (changes.empty() || change_bytes_ > most_change_bytes(snapshot_bytes_)) return;
  change_bytes_ += noted_.emplace_back(records::encode(changes, *change.features)).size();
}

void CountLog::save(const CountTable& counts) {
  if (change_bytes_ > most_change_bytes(snapshot_bytes_)) {
    write_snapshot(counts);
  } else {
    for (const std::string& record : noted_) {
      // A change's id is the offset at which it ends, so the last id is the size of them all.
      database_.run(
          "INSERT INTO count_changes VALUES ((SELECT ifnull(max(id), 0) FROM count_changes) + length(?1), "
          "?1)",
          sqlite::Blob{record});
    }
  }
  noted_.clear();
}

void CountLog::write_snapshot(const CountTable& counts) {
  database_.run_script("DELETE FROM counts; DELETE FROM count_changes");
  const std::span<const CountTable::Entry> slots = counts.slots();
  for (std::size_t start = 0; start < slots.size(); start += slots_per_record) {
    const std::string record =
        records::encode(slots.subspan(start, std::min(slots_per_record, slots.size() - start)));
    database_.run("INSERT INTO counts (record) VALUES (?)", sqlite::Blob{record});
  }
}

}  // namespace junkd
