#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "core/learning/lesson.hpp"

namespace junkd {

// The standing lessons without their features, by key and by age. Not thread-safe.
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
  using ByKey = std::set<Lesson, KeyOrder>;
  using ByAge = std::set<const Lesson*, AgeOrder>;

  // The lessons of one scope.
  struct Shelf {
    PerLabel<ByAge> lessons;
    PerLabel<std::size_t> fair_samples;
    std::size_t kept_features = 0;
    std::size_t counted_features = 0;  // with repeats, so at least as many as it has entries in the counts

    [[nodiscard]] std::size_t size() const { return lessons.ham.size() + lessons.spam.size(); }
    [[nodiscard]] std::vector<const Lesson*> oldest_first() const;
  };
  using Shelves = std::map<std::string, Shelf, std::less<>>;

  LessonBook() = default;
  LessonBook(const LessonBook& other);
  LessonBook& operator=(const LessonBook&) = delete;

  // Pointers stay valid until that lesson is erased.
  [[nodiscard]] const Lesson* find(const LessonKey& key) const;
  const Lesson& insert(Lesson lesson);
  void erase(const LessonKey& key);

  [[nodiscard]] const ByKey& all() const { return lessons_; }
  [[nodiscard]] const Shelves& shelves() const { return shelves_; }  // none is empty
  [[nodiscard]] const Shelf& shelf(std::string_view scope) const;

  // Weightless lessons that still have their features, which only a rehearsal could need.
  [[nodiscard]] const PerLabel<ByAge>& spare(bool for_site) const {
    return for_site ? site_spare_ : personal_spare_;
  }

  [[nodiscard]] PerLabel<std::size_t> count() const { return count_; }
  [[nodiscard]] PerLabel<std::size_t> overturned() const { return overturned_; }
  [[nodiscard]] std::size_t kept_features() const { return kept_features_; }

 private:
  void index(const Lesson& lesson, bool present);

  ByKey lessons_;
  Shelves shelves_;
  PerLabel<ByAge> site_spare_;
  PerLabel<ByAge> personal_spare_;
  PerLabel<std::size_t> count_;
  PerLabel<std::size_t> overturned_;
  std::size_t kept_features_ = 0;
};

}  // namespace junkd
