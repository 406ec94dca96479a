#include "hooks/pbs/cluster/pools.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "hooks/pbs/server/values.h"

namespace runorder::pbs {
namespace {

constexpr std::array<std::string_view, 6> unusable_states{
    "down", "offline", "Stale", "state-unknown", "unresolvable", "maintenance"};
constexpr std::array<std::string_view, 1> exclusive_states{"job-exclusive"};

bool is_in(const Record& vnode, std::span<const std::string_view> states) {
  const std::vector<std::string_view> own = split(vnode.get("state"), ',');
  return std::ranges::find_first_of(own, states) != own.end();
}

std::int64_t amount_of(const Record& vnode, std::string_view attribute, std::string_view resource) {
  return whole<std::int64_t>(parse_amount(vnode.get(attribute, resource)).value_or(0));
}

std::int64_t zero_or_unlimited(const Cluster& cluster, std::string_view resource) {
  const auto defines = [&](const Record& vnode) {
    return !vnode.get("resources_available", resource).empty();
  };
  return std::ranges::any_of(cluster.vnodes, defines) ? 0 : RUNORDER_UNLIMITED;
}

void add_vnode(const Record& vnode, runorder_pool& pool) {
  // Jobs still run on a node that is being drained, and must not seem to fill the others.
  const char* attribute =
      is_in(vnode, unusable_states) ? "resources_assigned" : "resources_available";
  const auto add = [&](std::int64_t& total, std::string_view resource) {
    if (total != RUNORDER_UNLIMITED) total += amount_of(vnode, attribute, resource);
  };
  add(pool.ncpus, "ncpus");
  add(pool.mem_kb, "mem");
  add(pool.ngpus, "ngpus");
}

// CPUs that an exclusive job leaves idle are no room for others. They still count as far as a
// waiting job needs them, which would otherwise seem too wide ever to run.
void remove_locked_cpus(const Cluster& cluster, const PoolOfQueue& pool_of_queue,
                        std::vector<runorder_pool>& pools) {
  const auto pool_of = [&](std::string_view queue) {
    const auto found = pool_of_queue.find(queue);
    return found == pool_of_queue.end() ? 0 : found->second;
  };
  std::vector<std::int64_t> locked(pools.size());
  for (const Record& vnode : cluster.vnodes) {
    if (!is_ours(vnode) || !is_in(vnode, exclusive_states) || is_in(vnode, unusable_states))
      continue;
    locked[pool_of(vnode.get("queue"))] += amount_of(vnode, "resources_available", "ncpus") -
                                           amount_of(vnode, "resources_assigned", "ncpus");
  }
  for (const Job& job : cluster.jobs) {
    if (job.state != JobState::queued) continue;
    const std::uint32_t pool = pool_of(job.queue);
    const std::int64_t spare = pools[pool].ncpus - whole<std::int64_t>(job.amount("ncpus"));
    if (spare >= 0) locked[pool] = std::min(locked[pool], spare);
  }
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    pools[pool].ncpus -= std::max<std::int64_t>(locked[pool], 0);
  }
}

}  // namespace

PoolOfQueue add_pools(const Cluster& cluster, host::CycleTable& table) {
  const std::int64_t mem_kb = zero_or_unlimited(cluster, "mem");
  const std::int64_t ngpus = zero_or_unlimited(cluster, "ngpus");
  PoolOfQueue pool_of_queue{{"", table.add_pool("", 0, mem_kb, ngpus)}};
  for (const Record& vnode : cluster.vnodes) {
    if (!is_ours(vnode)) continue;
    const std::string_view queue = vnode.get("queue");
    if (!pool_of_queue.contains(queue))
      pool_of_queue[queue] = table.add_pool(queue, 0, mem_kb, ngpus);
    add_vnode(vnode, table.pools[pool_of_queue[queue]]);
  }
  remove_locked_cpus(cluster, pool_of_queue, table.pools);
  if (table.pools.size() > 1) table.pools[0].name = table.name("other nodes");
  return pool_of_queue;
}

}  // namespace runorder::pbs
