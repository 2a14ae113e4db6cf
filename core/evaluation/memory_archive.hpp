#pragma once

#include <map>
#include <memory>

#include "core/learning/lesson.hpp"

namespace junkd {

// The Archive of a scratch model.
class MemoryArchive final : public Archive {
 public:
  std::shared_ptr<const Features> features_of(const LessonKey& key) override { return features_.at(key); }

  void record(const Change& change) override {
    if (!change.after || !change.after->features_kept) {
      features_.erase(change.key());
    } else if (!change.before) {
      features_[change.key()] = change.features;
    }
  }

 private:
  std::map<LessonKey, std::shared_ptr<const Features>> features_;
};

}  // namespace junkd
