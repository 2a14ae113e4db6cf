#include "core/model/count_table.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>

namespace junkd {
namespace {

// A table starts 45% full and grows at 68%: fuller, and the probes for an unknown feature get long.
constexpr std::size_t fresh_load_percent = 45;
constexpr std::size_t highest_load_percent = 68;
constexpr std::size_t fewest_slots = 4096;
constexpr std::size_t prefetch_distance = 16;

// Look-ups land anywhere in the table, and with small pages nearly each would miss the TLB.
void ask_for_huge_pages(void* start, std::size_t size) {
  constexpr std::size_t huge_page = 2U << 20U;
  if (std::align(huge_page, huge_page, start, size) != nullptr)
    ::madvise(start, size - size % huge_page, MADV_HUGEPAGE);
}

// Calls `visit` for each position, having asked the cache for its slot some steps before.
template <typename Locate, typename Visit>
void visit_prefetched(std::size_t count, Locate locate, Visit visit) {
  for (std::size_t i = 0; i < std::min(count, prefetch_distance); ++i) __builtin_prefetch(locate(i));
  for (std::size_t i = 0; i < count; ++i) {
    if (i + prefetch_distance < count) {
      const CountTable::Entry* slot = locate(i + prefetch_distance);
      __builtin_prefetch(slot);
      __builtin_prefetch(&slot[1].tally.spam);  // a probe often runs on into the next cache line
    }
    visit(i);
  }
}

}  // namespace

CountTable::CountTable(std::size_t expected_entries) {
  const std::size_t count = std::max(fewest_slots, expected_entries * 100 / fresh_load_percent);
  slots_.reserve(count);
  ask_for_huge_pages(slots_.data(), count * sizeof(Entry));
  slots_.resize(count);
}

// Keys are hashes already. Scaling keeps their order, so copying a table walks memory in sequence.
// The last slot is nobody's home, which keeps the prefetch inside the array.
std::size_t CountTable::home_of(Feature key) const {
  return (std::uint64_t{key} * (slots_.size() - 1)) >> 32U;
}

std::size_t CountTable::after(std::size_t slot) const { return slot + 1 == slots_.size() ? 0 : slot + 1; }

std::size_t CountTable::find(Feature key) const {
  std::size_t slot = home_of(key);
  while (slots_[slot].key != key && !slots_[slot].empty()) slot = after(slot);
  return slot;
}

void CountTable::sum_into(std::span<const Feature> features, Feature salt, std::span<Tally> sums) const {
  visit_prefetched(
      features.size(), [&](std::size_t i) { return &slots_[home_of(features[i] ^ salt)]; },
      [&](std::size_t i) {
        const Tally& tally = slots_[find(features[i] ^ salt)].tally;
        sums[i].ham += tally.ham;
        sums[i].spam += tally.spam;
      });
}

void CountTable::add(std::span<const Feature> features, Feature salt, Label label, std::int32_t amount) {
  if (amount == 0) return;
  if (amount > 0 && !has_room_for(features.size())) *this = with_room_for(features.size());
  Tally tally;
  tally[label] = static_cast<std::uint32_t>(amount);
  visit_prefetched(
      features.size(), [&](std::size_t i) { return &slots_[home_of(features[i] ^ salt)]; },
      [&](std::size_t i) { add_one(features[i] ^ salt, tally); });
}

void CountTable::add(std::span<const Entry> entries) {
  for (const Entry& entry : entries) {
    if (!entry.empty()) add_one(entry.key, entry.tally);
  }
}

void CountTable::add_one(Feature key, Tally amount) {
  if (!has_room_for(1)) *this = with_room_for(1);
  const std::size_t slot = find(key);
  Entry& entry = slots_[slot];
  if (entry.empty()) ++size_;
  entry.key = key;
  entry.tally.ham += amount.ham;
  entry.tally.spam += amount.spam;
  if (entry.empty()) {
    --size_;
    close_gap(slot);
  }
}

// Knuth's algorithm R (TAOCP 6.4): entries move back into the gap, so that no tombstones pile up.
void CountTable::close_gap(std::size_t gap) {
  for (std::size_t slot = after(gap); !slots_[slot].empty(); slot = after(slot)) {
    const std::size_t home = home_of(slots_[slot].key);
    const bool still_reachable = gap < slot ? (gap < home && home <= slot) : (gap < home || home <= slot);
    if (still_reachable) continue;
    slots_[gap] = slots_[slot];
    gap = slot;
  }
  slots_[gap] = {};
}

bool CountTable::has_room_for(std::size_t more) const {
  return (size_ + more) * 100 <= slots_.size() * highest_load_percent;
}

CountTable CountTable::with_room_for(std::size_t more) const {
  CountTable larger(size_ + more);
  larger.add(slots_);
  return larger;
}

bool CountTable::operator==(const CountTable& other) const {
  return size_ == other.size_ && std::ranges::all_of(slots_, [&](const Entry& entry) {
           return entry.empty() || other.slots_[other.find(entry.key)].tally == entry.tally;
         });
}

}  // namespace junkd
