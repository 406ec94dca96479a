#include "core/cycle/pool_state.h"

#include <algorithm>

namespace runorder {

void PoolState::reset(const Pool& pool, CountedResources resources) {
  const auto mask = [](bool is_counted, std::int64_t amount) -> std::int64_t {
    return is_counted && amount != unlimited ? -1 : 0;
  };
  PoolState fresh{.counted = {mask(resources.ncpus, pool.ncpus), mask(resources.mem, pool.mem_kb),
                              mask(resources.ngpus, pool.ngpus)},
                  .timeline = std::move(timeline),
                  .running = std::move(running),
                  .levels = std::move(levels)};
  *this = std::move(fresh);
  free = total = {pool.ncpus & counted.ncpus, pool.mem_kb & counted.mem_kb,
                  pool.ngpus & counted.ngpus};
  timeline.clear();
  running.clear();
  levels.clear();
}

const Resources& PoolState::free_before(std::uint32_t position) const {
  const auto later = std::ranges::lower_bound(levels, position, {}, &Level::position);
  return later == levels.begin() ? free_at_first : std::prev(later)->free;
}

}  // namespace runorder
