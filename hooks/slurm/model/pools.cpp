#include "hooks/slurm/model/pools.h"

#include <limits>

namespace runorder::slurm {

std::vector<std::uint32_t> group_into_pools(
    const std::vector<bool>& stopped,
    const std::function<bool(std::size_t, std::size_t)>& share_nodes) {
  constexpr std::uint32_t no_pool = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> pools(stopped.size(), no_pool);
  std::uint32_t pool_count = 0;

  const auto flood_from = [&](std::size_t first) {
    pools[first] = pool_count++;
    for (std::vector<std::size_t> frontier{first}; !frontier.empty();) {
      const std::size_t member = frontier.back();
      frontier.pop_back();
      for (std::size_t other = 0; other < pools.size(); ++other) {
        if (pools[other] != no_pool || !share_nodes(member, other)) continue;
        pools[other] = pools[first];
        if (!stopped[other]) frontier.push_back(other);
      }
    }
  };
  for (const bool stopped_ones : {false, true}) {
    for (std::size_t first = 0; first < pools.size(); ++first) {
      if (pools[first] == no_pool && stopped[first] == stopped_ones) flood_from(first);
    }
  }
  return pools;
}

}  // namespace runorder::slurm
