#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace runorder::slurm {

// The pool of each partition, numbered from 0. Partitions that share nodes, even through a third,
// form one pool. A stopped partition joins a pool that it overlaps, but never merges two.
std::vector<std::uint32_t> group_into_pools(
    const std::vector<bool>& stopped,
    const std::function<bool(std::size_t, std::size_t)>& share_nodes);

}  // namespace runorder::slurm
