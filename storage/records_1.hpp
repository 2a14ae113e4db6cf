#pragma once

#include "core/learning/lesson.hpp"
#include "core/model/traffic_prior.hpp"
#include "storage/codec.hpp"

// Records of version 1, which junkd 0.1.0 wrote. They name neither their version nor their fields.
namespace junkd::records::version_1 {

constexpr std::size_t fields = 14;  // each with tokens of version 1

// Without its weights, which a refit replaces, and without its MinHash, which had another form.
Lesson read_lesson(codec::Decoder content);

TrafficPrior read_traffic(codec::Decoder content);

}  // namespace junkd::records::version_1
