#include "storage/records_1.hpp"

#include <numeric>

namespace junkd::records::version_1 {
namespace {

Teaching read_teaching(codec::Decoder& content) {
  Teaching teaching{.calls_refit = true};
  bool for_site = false;
  bool rehearsed = false;
  std::array<float, fields + 1> evidence{};
  std::array<std::uint16_t, 2 * fields> weights{};
  content(teaching.label, teaching.training, for_site, teaching.source, teaching.batch, teaching.at,
          teaching.fair_sample, teaching.overturned, rehearsed, evidence, weights);
  return teaching;
}

}  // namespace

Lesson read_lesson(codec::Decoder content) {
  Lesson lesson;
  std::array<std::uint16_t, 8> min_hash{};
  std::array<std::uint16_t, fields> sizes{};
  content(lesson.key.user, lesson.key.message, lesson.changed_at, min_hash, sizes, lesson.features_kept);
  lesson.feature_count = std::reduce(sizes.begin(), sizes.end());
  lesson.teaching = read_teaching(content);
  for (auto count = content.next<std::uint32_t>(); count > 0; --count)
    lesson.earlier.push_back({read_teaching(content)});
  return lesson;
}

TrafficPrior read_traffic(codec::Decoder content) {
  constexpr std::uint64_t messages_per_step = 10;
  TrafficPrior traffic;
  content(traffic.share, traffic.scanned);
  traffic.steps = content.next<std::uint64_t>() / messages_per_step;
  return traffic;
}

}  // namespace junkd::records::version_1
