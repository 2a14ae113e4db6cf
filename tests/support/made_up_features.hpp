#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <random>
#include <set>

#include "core/learning/learner.hpp"

namespace junkd::test {

struct MadeUpMessage {
  MessageId id{};
  std::shared_ptr<const Features> features;
};

// Messages as the model sees them. Each field draws on a vocabulary of its class, one that both classes
// share, and words that never come again.
class FeatureMaker {
 public:
  explicit FeatureMaker(std::uint32_t seed) : random_(seed) {}

  MadeUpMessage next(Label looks_like) {
    Features features;
    for (std::size_t field = 0; field < field_count; ++field) {
      std::set<Feature> tokens;
      const auto draw = [&](int count, Feature vocabulary, Feature size) {
        for (int i = 0; i < count; ++i)
          tokens.insert(scattered(((field * 4 + vocabulary) << 24U) + random_() % size));
      };
      draw(3, looks_like == Label::spam ? 0 : 1, 60);
      draw(8, 2, 100);
      draw(6, 3, 1U << 24U);
      features.hashes.insert(features.hashes.end(), tokens.begin(), tokens.end());
      features.ends[field] = static_cast<std::uint32_t>(features.hashes.size());
    }
    return {new_id(), std::make_shared<const Features>(std::move(features))};
  }

  // The same content from a sender that was never seen.
  MadeUpMessage near_copy(const MadeUpMessage& message) {
    Features features = *message.features;
    for (const Field field : {Field::path, Field::addresses}) {
      const std::size_t end = features.ends[static_cast<std::size_t>(field)];
      const std::size_t size = features.of(static_cast<std::size_t>(field)).size();
      for (std::size_t i = end - size; i < end; ++i) features.hashes[i] = static_cast<Feature>(random_());
    }
    return {new_id(), std::make_shared<const Features>(std::move(features))};
  }

 private:
  // One to one, and as uniform as a real hash.
  static Feature scattered(std::uint64_t number) {
    const Feature product = static_cast<Feature>(number) * 0x9E3779B1U;
    return product ^ (product >> 15U);
  }

  MessageId new_id() {
    MessageId id{};
    std::ranges::generate(id, [&] { return static_cast<std::uint8_t>(random_()); });
    return id;
  }

  std::mt19937 random_;
};

}  // namespace junkd::test
