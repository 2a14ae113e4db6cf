#include "storage/records.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>

#include "storage/codec.hpp"
#include "storage/records_1.hpp"

namespace junkd::codec {

template <>
struct Layout<LessonKey> {
  static auto of(auto& k) { return std::tie(k.user, k.message); }
};

template <>
struct Layout<Teaching> {
  static auto of(auto& t) {
    return std::tie(t.label, t.training, t.fair_sample, t.overturned, t.calls_refit, t.source, t.batch, t.at,
                    t.witness, t.ground);
  }
};

template <>
struct Layout<Retirement> {
  static auto of(auto& r) { return std::tie(r.expired, r.batch, r.at); }
};

// The earlier teachings follow.
template <>
struct Layout<Lesson> {
  static auto of(auto& l) {
    return std::tie(l.key, l.changed_at, l.min_hash.minima, l.min_hash.digest, l.feature_count,
                    l.features_kept, l.teaching, l.retirement);
  }
};

template <>
struct Layout<TrafficPrior> {
  static auto of(auto& t) {
    return std::tie(t.share, t.scanned, t.steps, t.pending_since, t.pending, t.pending_sum);
  }
};

template <>
struct Layout<Totals> {
  static auto of(auto& t) { return std::tie(t.ham, t.spam); }
};

template <>
struct Layout<Contribution> {
  static auto of(auto& c) { return std::tie(c.to_site, c.to_user); }
};

template <>
struct Layout<TrackRecord> {
  static auto of(auto& t) { return std::tie(t.lessons, t.believed); }
};

template <>
struct Layout<ScoredLesson> {
  static auto of(auto& s) { return std::tie(s.label, s.log_likelihood_ratio); }
};

template <>
struct Layout<DoubtedLesson> {
  static auto of(auto& d) { return std::tie(d.key, d.score); }
};

// The Model's totals and calibration follow.
template <>
struct Layout<Fit> {
  static auto of(auto& f) {
    return std::tie(f.rules.trusted_users, f.rules.most_counts, f.horizon, f.contributions, f.track_records,
                    f.sorted_mail, f.corrections, f.doubted);
  }
};

}  // namespace junkd::codec

namespace junkd::records {
namespace {

using Version = std::uint8_t;
using Checksum = std::uint64_t;

constexpr Version current = 2;
// Raise it also when the formulas change, so that stored models are refitted.
constexpr Version current_fit = 2;

// Records of version 1 have no first byte to say so, and are told by a checksum without this seed.
constexpr std::uint64_t checksum_seed = 2;

std::string sealed(std::string record) {
  record += codec::encode(Checksum{XXH3_64bits_withSeed(record.data(), record.size(), checksum_seed)});
  return record;
}

struct Unsealed {
  Version version;
  codec::Decoder content;
};

Unsealed unsealed(std::string_view record) {
  if (record.size() <= sizeof(Checksum)) throw Damaged();
  const std::string_view bytes = record.substr(0, record.size() - sizeof(Checksum));
  const auto checksum = codec::Decoder(record.substr(bytes.size())).next<Checksum>();
  if (checksum == XXH3_64bits_withSeed(bytes.data(), bytes.size(), checksum_seed))
    return {static_cast<Version>(bytes.front()), codec::Decoder(bytes.substr(1))};
  if (checksum == XXH3_64bits(bytes.data(), bytes.size())) return {1, codec::Decoder(bytes)};
  throw Damaged();
}

Unsealed unsealed_if_known(std::string_view record) {
  const Unsealed opened = unsealed(record);
  if (opened.version > current) throw Error(Fault::config, "a record is from a later release: upgrade junkd");
  return opened;
}

// The bulk of a record, an array of 32-bit numbers, comes last and is copied in one piece.
template <typename T>
std::string sealed(std::string head, const std::vector<T>& bulk) {
  static_assert(std::has_unique_object_representations_v<T>);
  head.reserve(head.size() + bulk.size() * sizeof(T) + sizeof(Checksum));
  head.append(reinterpret_cast<const char*>(bulk.data()), bulk.size() * sizeof(T));
  return sealed(std::move(head));
}

template <typename T>
void append_bulk(std::string_view bytes, std::vector<T>& bulk) {
  const std::size_t count = bytes.size() / sizeof(T);
  bulk.resize(bulk.size() + count);
  std::copy_n(bytes.data(), count * sizeof(T), reinterpret_cast<char*>(bulk.data() + bulk.size() - count));
}

}  // namespace

std::string encode(const Lesson& lesson) {
  codec::Encoder encoder;
  encoder(current, lesson, static_cast<std::uint8_t>(lesson.earlier.size()));
  for (const auto& [teaching, features] : lesson.earlier)
    encoder(teaching, features ? std::optional(encode(*features)) : std::nullopt);
  return sealed(std::move(encoder.bytes));
}

Lesson decode_lesson(std::string_view record, const Features* features) {
  auto [version, content] = unsealed_if_known(record);
  if (version == 1) {
    Lesson lesson = version_1::read_lesson(content);
    if (features != nullptr) lesson.describe(*features);
    return lesson;
  }
  auto lesson = content.next<Lesson>();
  lesson.earlier.resize(content.next<std::uint8_t>());
  for (EarlierTeaching& earlier : lesson.earlier) {
    content(earlier.teaching);
    if (const auto own = content.next<std::optional<std::string>>()) earlier.features = decode_features(*own);
  }
  return lesson;
}

std::string encode(const Features& features, std::span<const std::uint8_t> versions) {
  codec::Encoder head;
  head(current, std::vector(versions.begin(), versions.end()));
  for (std::size_t field = 0; field < versions.size(); ++field) head(features.ends.at(field));
  return sealed(std::move(head.bytes), features.hashes);
}

Features decode_features(std::string_view record) {
  auto [version, content] = unsealed_if_known(record);
  const auto versions = version == 1 ? std::vector<std::uint8_t>(version_1::fields, 1)
                                     : content.next<std::vector<std::uint8_t>>();
  std::vector<std::uint32_t> ends(versions.size() + 1);
  for (std::size_t field = 0; field < versions.size(); ++field) content(ends[field + 1]);
  if (!std::ranges::is_sorted(ends) || ends.back() * sizeof(Feature) > content.rest().size()) throw Damaged();

  Features features;
  features.hashes.reserve(ends.back());
  for (std::size_t field = 0; field < field_count; ++field) {
    if (field < versions.size() && versions[field] == field_versions[field]) {
      append_bulk(content.rest().substr(ends[field] * sizeof(Feature),
                                        (ends[field + 1] - ends[field]) * sizeof(Feature)),
                  features.hashes);
    }
    features.ends[field] = static_cast<std::uint32_t>(features.hashes.size());
  }
  return features;
}

std::string encode(const TrafficPrior& traffic) { return sealed(codec::encode(current, traffic)); }

TrafficPrior decode_traffic(std::string_view record) {
  auto [version, content] = unsealed_if_known(record);
  return version == 1 ? version_1::read_traffic(content) : content.next<TrafficPrior>();
}

std::string encode_notes(std::string_view notes) { return sealed(codec::encode(current).append(notes)); }

std::string decode_notes(std::string_view record) {
  return std::string(unsealed_if_known(record).content.rest());
}

std::string encode(std::span<const CountTable::Entry> slots) {
  std::vector<CountTable::Entry> entries(slots.begin(), slots.end());
  std::erase_if(entries, [](const CountTable::Entry& entry) { return entry.empty(); });
  return sealed(codec::encode(current), entries);
}

std::vector<CountTable::Entry> decode_counts(std::string_view record) {
  std::vector<CountTable::Entry> entries;
  append_bulk(unsealed_if_known(record).content.rest(), entries);
  return entries;
}

std::string encode(const Fit& fit, std::span<const std::uint8_t> versions) {
  const Calibration& calibration = fit.model->calibration();
  return sealed(codec::encode(current_fit, std::vector(versions.begin(), versions.end()), fit,
                              fit.model->totals(), calibration.field_weights, calibration.bias));
}

std::optional<Fit> decode_fit(std::string_view record, CountTable counts) {
  auto [version, content] = unsealed(record);
  if (version != current_fit ||
      !std::ranges::equal(content.next<std::vector<std::uint8_t>>(), field_versions))
    return std::nullopt;
  auto fit = content.next<Fit>();
  fit.model = std::make_shared<Model>(std::move(counts), content.next<TotalsByScope>());
  Calibration calibration;
  content(calibration.field_weights, calibration.bias);
  fit.model->calibrate(calibration);
  return fit;
}

}  // namespace junkd::records
