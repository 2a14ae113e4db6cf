#pragma once

#include <string_view>
#include <vector>

#include "core/learning/ledger.hpp"
#include "core/model/decision.hpp"

// A rehearsal learns a scope's lessons again with the classes mixed, so that the order in which they were
// taught (all ham today, all spam tomorrow) does no harm.
namespace junkd {

// Whether one class has run far ahead of the other since the last rehearsal.
bool is_lopsided(const LessonBook::Shelf& shelf);

// The lessons of `scope` whose weights or evidence a rehearsal changes. Fair samples up to the last lesson
// marked `rehearsed` are mixed, and the others follow as they were taught. So rehearsing after that lesson
// is taken back gives the model as it was before it. Lessons without features stay as they are.
std::vector<Lesson> rehearse(const Ledger& ledger, std::string_view scope, Archive& archive,
                             const Policy& policy);

}  // namespace junkd
