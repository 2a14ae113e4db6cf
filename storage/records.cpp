#include "storage/records.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "storage/codec.hpp"

namespace junkd::codec {

template <>
struct Layout<Teaching> {
  static auto of(auto& t) {
    return std::tie(t.label, t.training, t.for_site, t.source, t.batch, t.at, t.fair_sample, t.overturned,
                    t.rehearsed, t.before.by_field, t.before.familiarity, t.weights, t.seconded_weights);
  }
};

template <>
struct Layout<Lesson> {
  static auto of(auto& l) {
    return std::tie(l.key.user, l.key.message, l.changed_at, l.min_hash.minima, l.sizes, l.features_kept,
                    l.teaching, l.earlier);
  }
};

template <>
struct Layout<CountChange> {
  static auto of(auto& c) { return std::tie(c.scope, c.label, c.weights, c.subtract); }
};

template <>
struct Layout<TrafficPrior> {
  static auto of(auto& t) { return std::tie(t.share, t.scanned, t.judged, t.pending_sum); }
};

}  // namespace junkd::codec

namespace junkd::records {
namespace {

using Checksum = std::uint64_t;

std::string sealed(std::string record) {
  record += codec::encode(Checksum{XXH3_64bits(record.data(), record.size())});
  return record;
}

codec::Decoder unsealed(std::string_view record) {
  if (record.size() < sizeof(Checksum)) throw Damaged();
  const std::string_view content = record.substr(0, record.size() - sizeof(Checksum));
  const auto checksum = codec::Decoder(record.substr(content.size())).next<Checksum>();
  if (checksum != XXH3_64bits(content.data(), content.size())) throw Damaged();
  return codec::Decoder(content);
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
std::vector<T> bulk_of(const codec::Decoder& decoder) {
  std::vector<T> bulk(decoder.rest().size() / sizeof(T));
  std::copy_n(decoder.rest().data(), bulk.size() * sizeof(T), reinterpret_cast<char*>(bulk.data()));
  return bulk;
}

Features features_from(codec::Decoder decoder) {
  Features features;
  decoder(features.ends);
  features.hashes = bulk_of<Feature>(decoder);
  if (!std::ranges::is_sorted(features.ends) || features.ends.back() != features.hashes.size())
    throw Damaged();
  return features;
}

}  // namespace

std::string encode(const Lesson& lesson) { return sealed(codec::encode(lesson)); }
Lesson decode_lesson(std::string_view record) { return unsealed(record).next<Lesson>(); }

std::string encode(const Features& features) { return sealed(codec::encode(features.ends), features.hashes); }
Features decode_features(std::string_view record) { return features_from(unsealed(record)); }

std::string encode(const TrafficPrior& traffic) { return sealed(codec::encode(traffic)); }
TrafficPrior decode_traffic(std::string_view record) { return unsealed(record).next<TrafficPrior>(); }

std::string encode(std::span<const CountTable::Entry> slots) {
  std::vector<CountTable::Entry> entries(slots.begin(), slots.end());
  std::erase_if(entries, [](const CountTable::Entry& entry) { return entry.empty(); });
  return sealed({}, entries);
}

std::vector<CountTable::Entry> decode_counts(std::string_view record) {
  return bulk_of<CountTable::Entry>(unsealed(record));
}

std::string encode(const std::vector<CountChange>& changes, const Features& features) {
  return sealed(codec::encode(changes, features.ends), features.hashes);
}

void replay_count_changes(std::string_view record, CountTable& counts) {
  codec::Decoder decoder = unsealed(record);
  const auto changes = decoder.next<std::vector<CountChange>>();
  const Features features = features_from(decoder);
  for (const CountChange& change : changes) change.apply(features, counts);
}

}  // namespace junkd::records
