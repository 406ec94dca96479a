#pragma once

#include <algorithm>
#include <cstdint>

namespace runorder::slurm {

// The CPUs that a job gets which takes whole nodes, if these are of the largest kind.
constexpr std::int64_t cpus_in_whole_nodes(std::int64_t cpus, std::int64_t nodes,
                                           std::int64_t cpus_per_node, std::int64_t all_cpus) {
  if (cpus_per_node <= 0) return cpus;
  nodes = std::max(nodes, (cpus + cpus_per_node - 1) / cpus_per_node);
  return std::max(cpus, std::min(nodes * cpus_per_node, all_cpus));
}

}  // namespace runorder::slurm
