#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/learning/lesson_book.hpp"
#include "core/model/model.hpp"

namespace junkd {

// The lessons and the Model that follows from them, kept in step. Whatever affects a score is a function
// of the standing lessons alone, never of how they came, which makes undo exact and hosts agree.
// One thread uses a Ledger; any may read its Model.
class Ledger {
 public:
  // `counts` are the sum of the lessons that adopt() is about to be given.
  explicit Ledger(CountTable counts = CountTable());
  Ledger(const Ledger& other);  // with a Model of its own
  Ledger& operator=(const Ledger&) = delete;

  void adopt(Lesson lesson);

  // Counts change at once. Readiness and calibration follow at the next settle().
  void apply(const Change& change);
  void settle();

  [[nodiscard]] const LessonBook& book() const { return book_; }
  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] std::shared_ptr<const Model> share_model() const { return model_; }

 private:
  void insert(Lesson lesson);
  void unsettle(const Lesson& lesson, bool samples_changed);

  LessonBook book_;
  std::shared_ptr<Model> model_;
  std::map<std::string, Calibration, std::less<>> calibrations_;  // by scope; missing if it needs fitting
  std::set<std::string, std::less<>> unsettled_;
};

}  // namespace junkd
