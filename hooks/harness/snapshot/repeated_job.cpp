#include "hooks/harness/snapshot/repeated_job.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <set>
#include <utility>
#include <vector>

namespace runorder::harness {
namespace {

std::int64_t run_of(const runorder_job& job) {
  return job.state == RUNORDER_JOB_FINISHED ? job.start_time : -1;
}

// Sorting numbers clears a sound file many times faster than a set of its ids would.
bool may_have_repeats(const Snapshot& snapshot) {
  std::vector<std::uint64_t> keys;
  keys.reserve(snapshot.jobs.size());
  for (const runorder_job& job : snapshot.jobs) {
    constexpr std::uint64_t scatter = 0x9e3779b97f4a7c15;
    const std::uint64_t key = job.id + static_cast<std::uint64_t>(run_of(job)) * scatter;
    if (!host::is_alternative(job)) keys.push_back(key);
  }
  boost::sort::pdqsort_branchless(keys.begin(), keys.end());
  return std::ranges::adjacent_find(keys) != keys.end();
}

}  // namespace

std::optional<RepeatedJob> find_repeated_job(const Snapshot& snapshot) {
  if (!may_have_repeats(snapshot)) return std::nullopt;
  std::set<std::pair<std::string_view, std::int64_t>> seen;
  for (std::uint32_t row = 0; row < snapshot.jobs.size(); ++row) {
    const runorder_job& job = snapshot.jobs[row];
    if (host::is_alternative(job)) continue;
    const std::string_view id = snapshot.job_id(row);
    if (!seen.emplace(id, run_of(job)).second) return RepeatedJob{seen.size(), id};
  }
  return std::nullopt;
}

}  // namespace runorder::harness
