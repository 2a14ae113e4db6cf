#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/learning/lesson.hpp"

namespace junkd {

// The lessons without their features, by key and by age. Not thread-safe.
class LessonBook {
 public:
  struct KeyOrder {
    using is_transparent = void;
    static const LessonKey* key_of(const Lesson& lesson) { return &lesson.key; }
    static const LessonKey* key_of(const LessonKey& key) { return &key; }
    bool operator()(const auto& a, const auto& b) const { return *key_of(a) < *key_of(b); }
  };
  struct AgeOrder {
    bool operator()(const Lesson* a, const Lesson* b) const {
      return std::tie(a->teaching.at, a->key) < std::tie(b->teaching.at, b->key);
    }
  };
  struct RetirementOrder {
    bool operator()(const Lesson* a, const Lesson* b) const {
      return std::tie(a->retirement->at, a->key) < std::tie(b->retirement->at, b->key);
    }
  };
  using ByKey = std::set<Lesson, KeyOrder>;
  using Shelf = PerLabel<std::set<const Lesson*, AgeOrder>>;  // one user's standing lessons
  using Shelves = std::map<std::string, Shelf, std::less<>>;
  using Reserve = std::set<const Lesson*, RetirementOrder>;

  struct Sums {
    LessonCounts standing;
    LessonCounts overturned;
    std::size_t features_in_use = 0;
    std::size_t features_in_reserve = 0;
  };

  LessonBook() = default;
  LessonBook(const LessonBook&) = delete;
  LessonBook& operator=(const LessonBook&) = delete;

  // Pointers stay valid until that lesson is erased.
  [[nodiscard]] const Lesson* find(const LessonKey& key) const;
  void insert(Lesson lesson);
  void erase(const LessonKey& key);

  [[nodiscard]] const ByKey& all() const { return lessons_; }  // those that have expired too
  [[nodiscard]] std::vector<const Lesson*> oldest_first(
      const std::function<bool(const Lesson&)>& wanted) const;
  [[nodiscard]] const Shelves& shelves() const { return shelves_; }  // none is empty
  [[nodiscard]] const Shelf& inferred() const { return inferred_; }  // a part of the site's shelf
  [[nodiscard]] const Reserve& reserve() const { return reserve_; }
  [[nodiscard]] const Sums& sums() const { return sums_; }
  [[nodiscard]] std::size_t standing() const { return sums_.standing.ham + sums_.standing.spam; }

 private:
  void index(const Lesson& lesson, bool present);

  ByKey lessons_;
  Shelves shelves_;
  Shelf inferred_;
  Reserve reserve_;
  Sums sums_;
};

}  // namespace junkd
