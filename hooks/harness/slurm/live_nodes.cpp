#include "hooks/harness/slurm/live_nodes.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "hooks/harness/slurm/slurm_text.h"
#include "hooks/slurm/model/pools.h"

namespace runorder::harness {
namespace {

using namespace slurm_text;

struct Node {
  std::string_view line;
  std::vector<std::size_t> partitions;
};

bool is_usable(const Node& node) {
  const std::string_view state = value_of(node.line, "State");
  return std::ranges::none_of(split(state, "+"), [](std::string_view flag) {
    return flag.starts_with("DOWN") || flag.starts_with("DRAIN") || flag.starts_with("FAIL") ||
           flag == "FUTURE" || flag == "NOT_RESPONDING" || flag.ends_with('*');
  });
}

std::vector<std::string_view> lines_starting(std::string_view text, std::string_view start) {
  std::vector<std::string_view> lines = split(text, "\n");
  std::erase_if(lines, [&](std::string_view line) { return !line.starts_with(start); });
  return lines;
}

std::vector<Node> nodes_of(std::string_view text, const std::vector<std::string_view>& names) {
  std::vector<Node> nodes;
  for (const std::string_view line : lines_starting(text, "NodeName=")) {
    Node& node = nodes.emplace_back(Node{line});
    for (const std::string_view name : split(value_of(line, "Partitions"), ",")) {
      const auto found = std::ranges::find(names, name);
      if (found != names.end()) node.partitions.push_back(found - names.begin());
    }
  }
  return nodes;
}

std::int64_t cpus_of(const Node& node) { return small_integer(value_of(node.line, "CPUEfctv")); }

// What running jobs hold on a draining node is no loss to the usable ones.
void add_capacity(const Node& node, runorder_pool& pool) {
  const bool usable = is_usable(node);
  const std::string_view resources = value_of(node.line, usable ? "CfgTRES" : "AllocTRES");
  const auto add = [&](std::int64_t& capacity, std::string_view name) {
    if (capacity != RUNORDER_UNLIMITED) {
      capacity += static_cast<std::int64_t>(resource_of(resources, name));
    }
  };
  add(pool.ncpus, "cpu");
  add(pool.mem_kb, "mem");
  add(pool.ngpus, "gres/gpu");
}

}  // namespace

std::vector<LivePartition> add_live_partitions(const ClientReplies& replies, Snapshot& snapshot) {
  const std::vector<std::string_view> lines = lines_starting(replies.partitions, "PartitionName=");
  if (lines.empty()) throw std::runtime_error("Slurm shows no partition");
  std::vector<std::string_view> names;
  std::vector<bool> stopped;
  for (const std::string_view line : lines) {
    names.push_back(value_of(line, "PartitionName"));
    stopped.push_back(value_of(line, "State") != "UP" && value_of(line, "State") != "DRAIN");
  }

  const std::vector<Node> nodes = nodes_of(replies.nodes, names);
  std::set<std::pair<std::size_t, std::size_t>> overlaps;
  for (const Node& node : nodes) {
    for (const std::size_t one : node.partitions) {
      for (const std::size_t other : node.partitions) overlaps.emplace(one, other);
    }
  }
  const std::vector<std::uint32_t> pools =
      slurm::group_into_pools(stopped, [&](std::size_t one, std::size_t other) {
        return overlaps.contains({one, other});
      });

  const auto limit_if = [&](std::string_view setting, std::string_view part) {
    const bool is_limited = setting_of(replies.config, setting).find(part) != std::string::npos;
    return is_limited ? 0 : RUNORDER_UNLIMITED;
  };
  for (std::uint32_t pool = 0; pool <= std::ranges::max(pools); ++pool) {
    snapshot.add_pool(names[std::ranges::find(pools, pool) - pools.begin()], 0,
                      limit_if("SelectTypeParameters", "MEMORY"),
                      limit_if("AccountingStorageTRES", "gres/gpu"));
  }
  for (std::size_t queue = 0; queue < names.size(); ++queue) {
    const auto tier = small_integer(value_of(lines[queue], "PriorityTier"));
    snapshot.add_queue(names[queue], pools[queue], tier);
    if (stopped[queue]) snapshot.queues.back().flags = RUNORDER_QUEUE_STOPPED;
  }

  std::vector<LivePartition> partitions(names.size());
  for (const Node& node : nodes) {
    const auto open =
        std::ranges::find_if(node.partitions, [&](std::size_t queue) { return !stopped[queue]; });
    if (open != node.partitions.end()) add_capacity(node, snapshot.pools[pools[*open]]);
    for (const std::size_t queue : node.partitions) {
      LivePartition& partition = partitions[queue];
      partition.usable_nodes += is_usable(node) ? 1 : 0;
      partition.most_cpus_per_node = std::max(partition.most_cpus_per_node, cpus_of(node));
    }
  }
  return partitions;
}

}  // namespace runorder::harness
