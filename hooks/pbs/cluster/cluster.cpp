#include "hooks/pbs/cluster/cluster.h"

#include <array>

#include "hooks/pbs/server/connection.h"
#include "hooks/pbs/server/values.h"

namespace runorder::pbs {

Cluster read_cluster(Connection& connection, std::int64_t now) {
  constexpr std::array vnode_attributes{"state", "queue", "partition", "resources_available",
                                        "resources_assigned"};
  Cluster cluster{.now = now,
                  .server = connection.server(),
                  .queues = connection.queues(),
                  .vnodes = connection.vnodes(vnode_attributes)};
  connection.live_jobs(job_attributes(cluster.server), [&](const Record& record) {
    cluster.jobs.push_back(read_job(record, now));
  });
  return cluster;
}

bool is_ours(const Record& queue_or_vnode) {
  const std::string_view partition = queue_or_vnode.get("partition");
  return partition.empty() || partition == "pbs-default";
}

std::int64_t backfill_depth(const Record& server) {
  return parse_integer(server.get("backfill_depth")).value_or(1);
}

}  // namespace runorder::pbs
