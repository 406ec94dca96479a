#include "hooks/harness/simulate/replay/grouping.h"

#include <algorithm>
#include <numeric>

namespace runorder::harness::simulate {
namespace {

std::string identifier(const Trace& trace, const TraceJob& job, std::string_view share_by) {
  const auto text = [&](NameIndex name) { return name == no_name ? "default" : trace.names[name]; };
  if (share_by == "user") return text(job.user);
  if (share_by == "group") return text(job.group);
  if (share_by == "queue") return trace.queues[job.queue];
  if (share_by == "share") return text(job.share);
  if (share_by == "account" || (share_by == "account_or_group_user" && job.account != no_name)) {
    return text(job.account);
  }
  return text(share_by == "account_user" ? job.account : job.group) + ":" + text(job.user);
}

}  // namespace

Grouping group_jobs(const Trace& trace, const std::string& share_by) {
  Grouping groups{.by = share_by};
  std::vector<double> cpu_seconds;
  groups.of_job.reserve(trace.jobs.size());
  for (const TraceJob& job : trace.jobs) {
    const auto [entry, is_new] =
        groups.by_name.try_emplace(identifier(trace, job, share_by), cpu_seconds.size());
    if (is_new) cpu_seconds.push_back(0);
    cpu_seconds[entry->second] += job.cpu_seconds();
    groups.of_job.push_back(entry->second);
  }

  std::vector<std::uint32_t> heaviest_first(cpu_seconds.size());
  std::iota(heaviest_first.begin(), heaviest_first.end(), 0);
  std::ranges::stable_sort(heaviest_first, std::greater{},
                           [&](std::uint32_t group) { return cpu_seconds[group]; });
  std::vector<std::uint32_t> ranks(cpu_seconds.size());
  for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) ranks[heaviest_first[rank]] = rank;

  for (std::uint32_t& group : groups.of_job) group = ranks[group];
  groups.names.resize(ranks.size());
  for (auto& [name, group] : groups.by_name) {
    group = ranks[group];
    groups.names[group] = name;
  }
  return groups;
}

}  // namespace runorder::harness::simulate
