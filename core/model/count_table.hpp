#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/features/features.hpp"
#include "core/model/per_label.hpp"

namespace junkd {

// How much of each class a feature was seen in. Sums wrap, so that subtracting always undoes adding.
using Tally = PerLabel<std::uint32_t>;

// Tallies by feature, in one flat array with linear probing. It is not a library's hash map because a
// message needs a thousand look-ups that miss the cache, and only a batch can prefetch them.
// Several tables share the array: each has a `salt` that is mixed into its keys. Not thread-safe.
class CountTable {
 public:
  struct Entry {
    Feature key = 0;
    Tally tally;  // all zero in an empty slot

    [[nodiscard]] bool empty() const { return (tally.ham | tally.spam) == 0; }
  };

  explicit CountTable(std::size_t expected_entries = 0);

  // Adds each feature's tally to the element of `sums` at the same position.
  void sum_into(std::span<const Feature> features, Feature salt, std::span<Tally> sums) const;

  // Entries that fall to zero are removed. Grows if it must.
  void add(std::span<const Feature> features, Feature salt, Label label, std::int32_t amount);
  void add(std::span<const Entry> entries);

  // For growing outside a lock: a copy with room for `more` entries, and whether one is needed.
  [[nodiscard]] bool has_room_for(std::size_t more) const;
  [[nodiscard]] CountTable with_room_for(std::size_t more) const;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const Entry> slots() const { return slots_; }  // empty ones included

  // The same entries, whatever the capacity.
  bool operator==(const CountTable& other) const;

 private:
  [[nodiscard]] std::size_t home_of(Feature key) const;
  [[nodiscard]] std::size_t after(std::size_t slot) const;
  [[nodiscard]] std::size_t find(Feature key) const;
  void add_one(Feature key, Tally amount);
  void close_gap(std::size_t gap);

  std::vector<Entry> slots_;
  std::size_t size_ = 0;
};

}  // namespace junkd
