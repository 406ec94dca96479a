#pragma once

#include <cstdint>
#include <vector>

#include "hooks/pbs/cluster/job.h"
#include "hooks/pbs/server/record.h"

namespace runorder::pbs {

class Connection;

// A server's state, whether it was read live or from saved output.
struct Cluster {
  std::int64_t now = 0;
  Record server;
  std::vector<Record> queues;
  std::vector<Record> vnodes;
  std::vector<Job> jobs;
};

// Without the jobs that have ended. `now` is a time from before the call.
Cluster read_cluster(Connection& connection, std::int64_t now);

// Whether it belongs to the default scheduler.
bool is_ours(const Record& queue_or_vnode);

// The server's, where PBS takes 1 for an unset one.
std::int64_t backfill_depth(const Record& server);

}  // namespace runorder::pbs
