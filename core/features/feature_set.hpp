#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/features/feature_reader.hpp"

namespace junkd {

// The most features that each field takes from one message, in the order of Field.
constexpr PerField<std::uint32_t> field_limits = {250, 100, 150, 150, 100, 250, 800,
                                                  800, 400, 100, 200, 150, 100, 100};

// Doubtful text may have this many more, so that what is shown cannot crowd it out.
constexpr std::uint32_t doubtful_room = 80;

// Where tokens come from: a field and, within it, a label such as "from" that keeps them apart from others.
struct Source {
  Field field;
  std::string_view label;
  std::uint64_t salt;
};

// Collects the distinct features of one message after another, reusing its memory.
class FeatureSet {
 public:
  void start(std::uint64_t seed, bool with_names);
  [[nodiscard]] NamedFeatures finish();

  // `label` must outlive the result.
  [[nodiscard]] Source source(Field field, std::string_view label = {}) const {
    const auto salt = seed_ + static_cast<std::uint64_t>(field);
    return {field, label, XXH3_64bits_withSeed(label.data(), label.size(), salt)};
  }

  // Returns the token's full hash, for add_pair().
  [[gnu::flatten]] std::uint64_t add(const Source& source, std::string_view token) {
    const auto hash = XXH3_64bits_withSeed(token.data(), token.size(), source.salt);
    insert(source, hash, token, {});
    return hash;
  }
  void add(Field field, std::string_view label, std::string_view token) { add(source(field, label), token); }

  // For tokens of a fixed size, which are hashed in a few instructions.
  template <std::size_t size>
  [[gnu::flatten]] void add_bytes(const Source& source, const std::array<char, size>& token) {
    insert(source, XXH3_64bits_withSeed(token.data(), size, source.salt), {token.data(), size}, {});
  }

  // Two tokens in a row. Their texts are needed only when names are.
  [[gnu::flatten]] void add_pair(const Source& source, std::array<std::uint64_t, 2> hashes,
                                 std::string_view first, std::string_view second) {
    insert(source, XXH3_64bits_withSeed(hashes.data(), sizeof hashes, source.salt), first, second);
  }

  // Puts what `add_them` adds to `fields` after a doubt_mark(). Nothing more may be added to those.
  void add_doubtful(std::initializer_list<Field> fields, const std::function<void()>& add_them);

  [[nodiscard]] bool with_names() const { return with_names_; }
  [[nodiscard]] std::size_t size(Field field) const { return sizes_[static_cast<std::size_t>(field)]; }
  [[nodiscard]] std::size_t room(Field field) const {
    return limits_[static_cast<std::size_t>(field)] - size(field);
  }

 private:
  static constexpr std::size_t slot_count = 8192;

  // Whether a token is new is unpredictable, so nothing branches on it.
  void insert(const Source& source, std::uint64_t hash, std::string_view first, std::string_view second) {
    const auto feature = static_cast<Feature>(hash);
    if (feature == 0 || room(source.field) == 0) return;
    auto slot = feature % slot_count;
    while (std::min(slots_[slot], slots_[slot] ^ feature) != 0) slot = (slot + 1) % slot_count;
    const bool is_new = std::exchange(slots_[slot], feature) == 0;
    const auto field = static_cast<std::size_t>(source.field);
    hashes_[field][sizes_[field]] = feature;
    sizes_[field] += is_new ? 1 : 0;
    if (with_names_) [[unlikely]]
      name_last(source, first, second);
  }
  void name_last(const Source& source, std::string_view first, std::string_view second);

  std::uint64_t seed_ = 0;
  bool with_names_ = false;
  std::vector<Feature> slots_;             // an open-addressed set; 0 is free
  PerField<std::vector<Feature>> hashes_;  // each at least as long as its limit
  PerField<std::uint32_t> limits_{};
  PerField<std::size_t> sizes_{};
  PerField<std::vector<std::string>> names_;
};

}  // namespace junkd
