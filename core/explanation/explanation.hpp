#pragma once

#include "core/features/feature_reader.hpp"
#include "core/model/decision.hpp"

namespace junkd {

// The judgement that judge() gives, taken apart.
Explanation explain(const NamedFeatures& named, const Lookup& lookup, const Policy& policy);

}  // namespace junkd
