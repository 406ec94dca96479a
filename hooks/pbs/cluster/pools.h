#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "hooks/common/cycle_table.h"
#include "hooks/pbs/cluster/cluster.h"

namespace runorder::pbs {

// A queue that is not listed has pool 0.
using PoolOfQueue = std::map<std::string_view, std::uint32_t>;

// Vnodes that are tied to a queue are that queue's pool; the other queues share the rest.
PoolOfQueue add_pools(const Cluster& cluster, host::CycleTable& table);

}  // namespace runorder::pbs
