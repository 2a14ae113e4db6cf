#include "core/features/feature_set.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "core/mail/charsets.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {

void FeatureSet::start(std::uint64_t seed, bool with_names) {
  static_assert(std::accumulate(field_limits.begin(), field_limits.end(), field_count * doubtful_room) <
                slot_count * 2 / 3);
  seed_ = seed;
  with_names_ = with_names;
  slots_.assign(slot_count, 0);
  sizes_ = {};
  limits_ = field_limits;
  for (std::size_t field = 0; field < field_count; ++field)
    hashes_[field].resize(field_limits[field] + doubtful_room);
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

void FeatureSet::add_doubtful(std::initializer_list<Field> fields, const std::function<void()>& add_them) {
  for (const Field field : fields) {
    const auto index = static_cast<std::size_t>(field);
    limits_[index] += doubtful_room;
    hashes_[index][sizes_[index]++] = doubt_mark(index);
    if (with_names_) names_[index].emplace_back("(perhaps hidden)");
  }
  add_them();
  for (const Field field : fields) {
    const auto index = static_cast<std::size_t>(field);
    if (hashes_[index][sizes_[index] - 1] != doubt_mark(index)) continue;
    --sizes_[index];
    if (with_names_) names_[index].pop_back();
  }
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
