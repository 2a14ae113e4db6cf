#include "core/model/model.hpp"

#include <xxhash.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace junkd {
namespace {

// Part of the stored format: the keys of stored counts hold it.
Feature salt_of(std::string_view scope) {
  return scope == site_scope ? 0 : XXH32(scope.data(), scope.size(), 0);
}

}  // namespace

FieldSizes sizes_of(const Features& features) {
  FieldSizes sizes{};
  for (std::size_t field = 0; field < field_count; ++field) {
    sizes[field] = static_cast<std::uint16_t>(features.of(field).size());
  }
  return sizes;
}

void CountChange::apply(const Features& features, CountTable& counts) const {
  const Feature salt = salt_of(scope);
  for (std::size_t field = 0; field < field_count; ++field) {
    counts.add(features.of(field), salt, label, subtract ? -weights[field] : weights[field]);
  }
}

void CountChange::apply(const FieldSizes& sizes, Totals& totals) const {
  for (std::size_t field = 0; field < field_count; ++field) {
    const std::uint64_t amount = std::uint64_t{weights[field]} * sizes[field];
    totals[label][field] += subtract ? -amount : amount;
  }
}

Model::Model(CountTable counts) : counts_(std::move(counts)) {}

Model::Model(const Model& other) : counts_(other.counts_), site_(other.site_), users_(other.users_) {}

const Model::Scope* Model::personal(std::string_view user) const {
  const auto found = users_.find(user);
  return found == users_.end() ? nullptr : &found->second;
}

const Basis& Model::best_basis(const Scope* own, std::size_t min_lessons) const {
  const bool alone = own != nullptr && own->basis.ready(min_lessons) && !site_.basis.ready(min_lessons);
  return alone ? own->basis : site_.basis;
}

Model::Scope& Model::scope_named(std::string_view scope) {
  return scope == site_scope ? site_ : users_[std::string(scope)];
}

Lookup Model::look_up(const Features& features, std::string_view user, std::size_t min_lessons) const {
  Lookup lookup{.tallies = std::vector<Tally>(features.hashes.size())};
  const std::shared_lock lock(mutex_);
  const Scope* own = personal(user);
  lookup.basis = best_basis(own, min_lessons);
  lookup.totals = site_.totals;
  counts_.sum_into(features.hashes, salt_of(site_scope), lookup.tallies);
  if (own == nullptr) return lookup;

  counts_.sum_into(features.hashes, salt_of(user), lookup.tallies);
  for (const Label label : both_labels) {
    for (std::size_t field = 0; field < field_count; ++field)
      lookup.totals[label][field] += own->totals[label][field];
  }
  return lookup;
}

Basis Model::basis(std::string_view user, std::size_t min_lessons) const {
  const std::shared_lock lock(mutex_);
  return best_basis(personal(user), min_lessons);
}

bool Model::knows_user(std::string_view user) const {
  const std::shared_lock lock(mutex_);
  return personal(user) != nullptr;
}

std::size_t Model::users_ready_alone(std::size_t min_lessons) const {
  const std::shared_lock lock(mutex_);
  return static_cast<std::size_t>(
      std::ranges::count_if(users_, [&](const auto& user) { return user.second.basis.ready(min_lessons); }));
}

void Model::change_counts(const CountChange& change, const Features& features) {
  if (!change.subtract && !counts_.has_room_for(features.hashes.size())) {
    // Copying and freeing take milliseconds, so both happen outside the lock.
    CountTable other = counts_.with_room_for(features.hashes.size());
    const std::unique_lock lock(mutex_);
    std::swap(counts_, other);
  }
  const std::unique_lock lock(mutex_);
  change.apply(features, counts_);
  change.apply(sizes_of(features), scope_named(change.scope).totals);
}

void Model::change_totals(const CountChange& change, const FieldSizes& sizes) {
  const std::unique_lock lock(mutex_);
  change.apply(sizes, scope_named(change.scope).totals);
}

void Model::publish(std::string_view scope, const Basis& basis) {
  const std::unique_lock lock(mutex_);
  if (scope != site_scope && basis.lessons == PerLabel<std::size_t>{}) {
    users_.erase(std::string(scope));
  } else {
    scope_named(scope).basis = basis;
  }
}

}  // namespace junkd
