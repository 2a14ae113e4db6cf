#pragma once

#include "core/learning/ledger.hpp"
#include "core/model/decision.hpp"

// How much a new lesson counts.
namespace junkd {

// Fills in `before`, `overturned` and `weights` of a lesson that is not in `ledger`. A fair sample counts
// for as much as it is news. A correction counts for as much as it takes to put the message, and a copy
// from another sender, clearly on the right side.
void weigh_lesson(Lesson& lesson, const Features& features, Ledger& ledger, const Policy& policy);

// Fills in `seconded_weights` of a personal lesson, before weigh_lesson(). It corrects the site only if
// another user has said the same of this message or a near copy, and nobody has said the opposite.
void second_lesson(Lesson& lesson, const Features& features, Ledger& ledger, const Policy& policy);

// Whether a message with these log odds is clearly where feedback with `label` wants it.
bool needs_no_correction(double log_odds, Label label, const Policy& policy);

}  // namespace junkd
