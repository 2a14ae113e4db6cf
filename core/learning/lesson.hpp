#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/features/feature_reader.hpp"
#include "core/model/model.hpp"
#include "core/time.hpp"

// What was taught. A lesson holds facts only: how much it counts is for a Fit to work out.
namespace junkd {

// Users with the same local part may well be one person, and so have one voice.
inline std::string voice_of(const std::string& user) { return user.substr(0, user.rfind('@')); }

// Each user has at most one lesson about a message.
struct LessonKey {
  std::string user;  // empty for the site's administrators
  MessageId message{};

  [[nodiscard]] std::string voice() const { return voice_of(user); }

  auto operator<=>(const LessonKey&) const = default;
};

// What a lesson is inferred from.
enum class Ground : std::uint8_t {
  inaction,  // the user left the message where it was
  act,
  taste,  // an act that may only show what this user dislikes
};

// One occasion on which a message was taught.
struct Teaching {
  Label label = Label::ham;
  bool training = false;     // sorted mail in bulk, as against feedback
  bool fair_sample = false;  // not picked because junkd got it wrong, so fit for calibration
  bool overturned = false;   // feedback that contradicted the verdict
  bool calls_refit = false;  // a Fit reaches up to the latest teaching that does
  std::string source;
  std::int64_t batch = 0;
  Time at;
  std::string witness;  // of training that nobody gave in person: the user whose mailbox shows it
  Ground ground = Ground::inaction;  // of that

  [[nodiscard]] bool is_inferred() const { return !witness.empty(); }

  bool operator==(const Teaching&) const = default;
};

struct EarlierTeaching {
  Teaching teaching;
  std::optional<Features> features;  // if they were not those of the teaching that followed

  bool operator==(const EarlierTeaching&) const = default;
};

// How a lesson made room for a later one. It is kept in reserve for a while, in case that is undone.
struct Retirement {
  bool expired = false;  // otherwise it still stands, and gave up only its features
  std::int64_t batch = 0;
  Time at;

  bool operator==(const Retirement&) const = default;
};

struct Lesson {
  LessonKey key;
  Time changed_at;  // when a person last changed it; the latest version wins between hosts
  MinHash min_hash;
  std::uint16_t feature_count = 0;
  bool features_kept = true;  // without them it has no weight
  Teaching teaching;
  std::vector<EarlierTeaching> earlier;  // what `teaching` replaced, oldest first, for undo to bring back
  std::optional<Retirement> retirement;

  [[nodiscard]] bool stands() const { return !(retirement && retirement->expired); }

  // Whose word it is. Empty for the site's administrators.
  [[nodiscard]] std::string voice() const { return voice_of(key.user.empty() ? teaching.witness : key.user); }

  // Whether a Fit that reaches up to `horizon` weighs it.
  [[nodiscard]] bool is_fitted_by(Time horizon) const {
    return features_kept && teaching.at <= horizon && !(retirement && retirement->at <= horizon);
  }

  void describe(const Features& features) {
    min_hash = MinHash::of(features);
    feature_count = static_cast<std::uint16_t>(features.hashes.size());
    features_kept = true;
  }

  bool operator==(const Lesson&) const = default;
};

// One step of the model's history: a lesson comes, goes, or changes while its features stay the same.
struct Change {
  std::optional<Lesson> before;
  std::optional<Lesson> after;
  std::shared_ptr<const Features> features;  // present if they are new, or the lesson has weight
  Time at;

  [[nodiscard]] const LessonKey& key() const { return after ? after->key : before->key; }
};

// Where lessons and their features are kept. Both members may throw Error.
class Archive {
 public:
  virtual ~Archive() = default;
  virtual std::shared_ptr<const Features> features_of(const LessonKey& key) = 0;
  virtual void record(const Change& change) = 0;
};

}  // namespace junkd
