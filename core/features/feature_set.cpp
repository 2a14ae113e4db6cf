#include "core/features/feature_set.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "core/mail/decoding.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {

void FeatureSet::start(std::uint64_t seed, bool with_names) {
  static_assert(2 * std::accumulate(field_limits.begin(), field_limits.end(), std::size_t{0}) < slot_count);
  seed_ = seed;
  with_names_ = with_names;
  slots_.assign(slot_count, 0);
  sizes_ = {};
  for (std::size_t field = 0; field < field_count; ++field) hashes_[field].resize(field_limits[field]);
  for (auto& names : names_) names.clear();
}

NamedFeatures FeatureSet::finish() {
  NamedFeatures result;
  auto& [all, ends] = result.features;
  all.reserve(std::reduce(sizes_.begin(), sizes_.end()));
  for (std::size_t field = 0; field < field_count; ++field) {
    all.insert(all.end(), hashes_[field].data(), hashes_[field].data() + sizes_[field]);
    ends[field] = static_cast<std::uint32_t>(all.size());
    std::ranges::move(names_[field], std::back_inserter(result.names));
  }
  return result;
}

void FeatureSet::name_last(const Source& source, std::string_view first, std::string_view second) {
  auto& names = names_[static_cast<std::size_t>(source.field)];
  if (names.size() == size(source.field)) return;  // it was not new
  std::string name(source.label);
  if (!name.empty()) name += ':';
  name += first.substr(0, first.find('\0'));
  if (!second.empty()) name.append(" ").append(second);
  std::ranges::replace_if(name, is_blank, ' ');
  std::string storage;
  names.emplace_back(to_utf8(name, {}, storage));
}

}  // namespace junkd
