#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/feature_reader.hpp"
#include "core/learning/min_hash.hpp"
#include "core/model/model.hpp"
#include "core/time.hpp"

namespace junkd {

// Each user has at most one lesson about a message.
struct LessonKey {
  std::string user;  // empty for the site's administrators
  MessageId message{};

  auto operator<=>(const LessonKey&) const = default;
};

// One occasion on which a message was taught.
struct Teaching {
  Label label = Label::ham;
  bool training = false;  // sorted mail in bulk, as against feedback
  bool for_site = true;   // otherwise it is the user's own preference
  std::string source;
  std::int64_t batch = 0;
  Time at;

  // The rest is worked out when it is learnt.
  bool fair_sample = false;  // not picked because junkd got it wrong, so fit for calibration
  bool overturned = false;   // feedback that contradicted the verdict
  bool rehearsed = false;    // the lessons up to this one were learnt again in mixed order
  Evidence before;
  Weights weights{};
  Weights seconded_weights{};  // what a personal lesson adds to the site, because another user agreed

  [[nodiscard]] bool weightless() const { return weights == Weights{} && seconded_weights == Weights{}; }
  bool operator==(const Teaching&) const = default;
};

// A learnt message. The counts are always exactly the sum of the count_changes() of all lessons.
struct Lesson {
  LessonKey key;
  Time changed_at;  // when a person last changed it; the latest version wins between hosts
  MinHash min_hash;
  FieldSizes sizes{};
  bool features_kept = true;  // only a weightless lesson can do without them
  Teaching teaching;
  std::vector<Teaching> earlier;  // what `teaching` replaced, oldest first, for undo to bring back

  [[nodiscard]] std::string_view scope() const { return teaching.for_site ? site_scope : key.user; }
  [[nodiscard]] bool weightless() const;  // also after any undo
  [[nodiscard]] std::size_t feature_count() const;
  [[nodiscard]] std::vector<CountChange> count_changes(bool subtract) const;
  bool operator==(const Lesson&) const = default;
};

// One step of the model's history: a lesson comes, goes, or changes while its features stay the same.
struct Change {
  std::optional<Lesson> before;
  std::optional<Lesson> after;
  std::shared_ptr<const Features> features;  // present if counts change or the features are new
  Time at;

  [[nodiscard]] const LessonKey& key() const { return after ? after->key : before->key; }
  [[nodiscard]] std::vector<CountChange> count_changes() const;
};

// Where lessons and their features are kept. Both members may throw Error.
class Archive {
 public:
  virtual ~Archive() = default;
  virtual Features features_of(const Lesson& lesson) = 0;
  virtual void record(const Change& change) = 0;
};

}  // namespace junkd
