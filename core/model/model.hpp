#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/calibration.hpp"
#include "core/model/count_table.hpp"
#include "core/model/evidence.hpp"

namespace junkd {

// Counts belong to a scope: a user's name, or this for what everybody shares.
constexpr std::string_view site_scope;

// The number of features in each field.
using FieldSizes = PerField<std::uint16_t>;
FieldSizes sizes_of(const Features& features);

// A lesson's features going into the counts of a scope, or coming out.
struct CountChange {
  std::string scope;
  Label label = Label::ham;
  Weights weights{};
  bool subtract = false;

  void apply(const Features& features, CountTable& counts) const;
  void apply(const FieldSizes& sizes, Totals& totals) const;
  bool operator==(const CountChange&) const = default;
};

// What a scope has to go on.
struct Basis {
  PerLabel<std::size_t> lessons;
  Calibration calibration;

  [[nodiscard]] bool ready(std::size_t min_lessons) const {
    return lessons.ham >= min_lessons && lessons.spam >= min_lessons;
  }
};

// All that the model knows about one message for one user, taken in a single instant.
struct Lookup {
  std::vector<Tally> tallies;  // one for each feature
  Totals totals;
  Basis basis;
};

// What scoring reads. A user sees the site's counts plus their own, and the site's calibration unless
// only their own lessons are enough to be ready.
// Any thread may read while one writes; the writer locks readers out for one lesson's additions at most.
class Model {
 public:
  explicit Model(CountTable counts = CountTable());
  Model(const Model& other);  // on the writing thread
  Model& operator=(const Model&) = delete;

  [[nodiscard]] Lookup look_up(const Features& features, std::string_view user,
                               std::size_t min_lessons) const;
  [[nodiscard]] Basis basis(std::string_view user, std::size_t min_lessons) const;
  [[nodiscard]] bool knows_user(std::string_view user) const;
  [[nodiscard]] std::size_t users_ready_alone(std::size_t min_lessons) const;

  void change_counts(const CountChange& change, const Features& features);
  // For a change that the counts given to the constructor already hold.
  void change_totals(const CountChange& change, const FieldSizes& sizes);
  // A user with no lessons is forgotten.
  void publish(std::string_view scope, const Basis& basis);

  // On the writing thread.
  [[nodiscard]] const CountTable& counts() const { return counts_; }

 private:
  struct Scope {
    Totals totals;
    Basis basis;
  };

  [[nodiscard]] const Scope* personal(std::string_view user) const;
  [[nodiscard]] const Basis& best_basis(const Scope* own, std::size_t min_lessons) const;
  Scope& scope_named(std::string_view scope);

  mutable std::shared_mutex mutex_;
  CountTable counts_;
  Scope site_;
  std::map<std::string, Scope, std::less<>> users_;
};

}  // namespace junkd
