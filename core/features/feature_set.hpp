#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/feature_reader.hpp"

namespace junkd {

// The most features that each field takes from one message, in the order of Field.
constexpr PerField<std::uint32_t> field_limits = {250,  100, 150, 150, 100, 250, 1000,
                                                  1000, 400, 100, 200, 150, 100, 100};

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
  std::uint64_t add(const Source& source, std::string_view token) {
    const auto hash = XXH3_64bits_withSeed(token.data(), token.size(), source.salt);
    if (insert(source.field, hash) && with_names_) name_last(source, token, {});
    return hash;
  }
  void add(Field field, std::string_view label, std::string_view token) { add(source(field, label), token); }

  // Two tokens in a row. Their texts are needed only when names are.
  void add_pair(const Source& source, std::array<std::uint64_t, 2> hashes, std::string_view first,
                std::string_view second) {
    const auto hash = XXH3_64bits_withSeed(hashes.data(), sizeof hashes, source.salt);
    if (insert(source.field, hash) && with_names_) name_last(source, first, second);
  }

  [[nodiscard]] bool with_names() const { return with_names_; }
  [[nodiscard]] std::size_t size(Field field) const {
    return hashes_[static_cast<std::size_t>(field)].size();
  }
  [[nodiscard]] std::size_t room(Field field) const {
    return field_limits[static_cast<std::size_t>(field)] - size(field);
  }

 private:
  static constexpr std::size_t slot_count = 8192;

  bool insert(Field field, std::uint64_t hash) {
    const auto feature = static_cast<Feature>(hash);
    if (feature == 0 || room(field) == 0) return false;
    auto slot = feature % slot_count;
    for (; slots_[slot] != 0; slot = (slot + 1) % slot_count) {
      if (slots_[slot] == feature) return false;
    }
    slots_[slot] = feature;
    hashes_[static_cast<std::size_t>(field)].push_back(feature);
    return true;
  }
  void name_last(const Source& source, std::string_view first, std::string_view second);

  std::uint64_t seed_ = 0;
  bool with_names_ = false;
  std::vector<Feature> slots_;  // an open-addressed set; 0 is free
  PerField<std::vector<Feature>> hashes_;
  PerField<std::vector<std::string>> names_;
};

}  // namespace junkd
