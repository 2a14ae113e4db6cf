#include "daemon/service/teach_job.hpp"

#include <algorithm>

#include "daemon/net/parallel.hpp"

namespace junkd {

void TeachJob::read(const FeatureReader& reader, std::uint64_t its_seed) {
  hash_seed = its_seed;
  readings.resize(request.items.size());
  for_each_in_parallel(readings.size(),
                       [&](std::size_t i) { readings[i] = reader.read_lesson(request.items[i].message); });
}

Teaching TeachJob::teaching(std::size_t item, Time at) const {
  return {.label = request.items[item].label.value_or(Label::ham),
          .training = request.training,
          .source = request.source,
          .batch = report.batch,
          .at = at,
          .witness = request.training ? request.items[item].witness : "",
          .ground = request.training ? request.items[item].ground : Ground::inaction};
}

bool TeachJob::awaits_refit() const {
  const auto forgets = [](const TeachRequest::Item& item) { return !item.label; };
  return !request.more_follows && (request.training || std::ranges::any_of(request.items, forgets));
}

}  // namespace junkd
