#pragma once

#include <cstdint>
#include <vector>

#include "hooks/harness/slurm/client_replies.h"
#include "hooks/harness/snapshot/snapshot.h"

namespace runorder::harness {

struct LivePartition {
  std::int64_t usable_nodes = 0;
  std::int64_t most_cpus_per_node = 0;
};

// Adds the snapshot's pools and queues, and returns more about each queue.
std::vector<LivePartition> add_live_partitions(const ClientReplies& replies, Snapshot& snapshot);

}  // namespace runorder::harness
