#include "hooks/pbs/cycle/verdicts.h"

#include <algorithm>
#include <unordered_map>

#include "hooks/pbs/cluster/run_limits.h"

namespace runorder::pbs {
namespace {

// Each pass finds the jobs that reach a limit in the room that the last one freed.
constexpr int max_limit_passes = 16;

// A copy of the library's result, which its next call overwrites.
struct Ranking {
  std::vector<std::uint32_t> order;
  std::vector<std::uint8_t> reasons;
  std::vector<std::uint8_t> hold_back;
  std::vector<runorder_top_job> top_jobs;

  bool starts(std::size_t row) const { return reasons[row] == RUNORDER_REASON_STARTED; }
  bool is_blocked(std::size_t row) const { return reasons[row] == RUNORDER_REASON_BLOCKED_BY_HOST; }
};

class Ranker {
 public:
  Ranker(host::Instance& instance, host::CycleTable& table, std::span<const Job* const> jobs,
         const Cluster& cluster)
      : instance_(instance), table_(table), jobs_(jobs), limits_(cluster), cycle_(table.cycle()) {}

  Ranking rank() {
    const runorder_result result = instance_.run(cycle_, RUNORDER_MODE_RANK);
    return {{result.order, result.order + result.order_count},
            {result.reasons, result.reasons + jobs_.size()},
            {result.hold_back, result.hold_back + jobs_.size()},
            {result.top_jobs, result.top_jobs + result.top_job_count}};
  }

  Ranking within_limits(Ranking ranking) {
    for (int pass = 0; pass < max_limit_passes && block_at_limits(ranking); ++pass)
      ranking = rank();
    return ranking;
  }

  Ranking without(const Kinds& refused) {
    for (std::size_t row = 0; row < jobs_.size(); ++row) {
      std::uint32_t& state = table_.jobs[row].state;
      if (state != RUNORDER_JOB_QUEUED && state != RUNORDER_JOB_BLOCKED) continue;
      state = refused.contains(jobs_[row]->kind) ? RUNORDER_JOB_BLOCKED : RUNORDER_JOB_QUEUED;
    }
    return within_limits(rank());
  }

 private:
  bool block_at_limits(const Ranking& ranking) {
    if (limits_.empty()) return false;
    RunLimits limits = limits_;
    bool blocked_any = false;
    for (const std::uint32_t row : ranking.order) {
      if (!limits.allow(*jobs_[row])) {
        table_.jobs[row].state = RUNORDER_JOB_BLOCKED;
        blocked_any = true;
      } else if (ranking.starts(row)) {
        limits.count(*jobs_[row]);
      }
    }
    return blocked_any;
  }

  host::Instance& instance_;
  host::CycleTable& table_;
  std::span<const Job* const> jobs_;
  RunLimits limits_;
  runorder_cycle cycle_;
};

// Gathers rows into one verdict per job.
class VerdictList {
 public:
  explicit VerdictList(std::span<const Job* const> jobs) : jobs_(jobs), seen_(jobs.size()) {}

  // The job's verdict, or null if the row was added before.
  Verdict* add(std::uint32_t row, const Ranking& ranking) {
    if (seen_[row]) return nullptr;
    seen_[row] = true;
    const Job* job = jobs_[row];
    const std::size_t place =
        job->array ? arrays_.emplace(job, verdicts_.size()).first->second : verdicts_.size();
    const bool hold_back = ranking.hold_back[row] != 0;
    if (place == verdicts_.size()) {
      verdicts_.push_back({.job = job, .reason = ranking.reasons[row], .hold_back = hold_back});
    }
    Verdict& verdict = verdicts_[place];
    verdict.has_held_row = verdict.has_held_row || hold_back;
    return &verdict;
  }

  std::size_t size() const { return verdicts_.size(); }
  std::vector<Verdict> take() { return std::move(verdicts_); }

 private:
  std::span<const Job* const> jobs_;
  std::vector<bool> seen_;
  std::unordered_map<const Job*, std::size_t> arrays_;
  std::vector<Verdict> verdicts_;
};

}  // namespace

Verdicts ask_library(host::Instance& instance, host::CycleTable& table,
                     std::span<const Job* const> jobs, const Cluster& cluster,
                     const Kinds& refused) {
  Ranker ranker(instance, table, jobs, cluster);
  const Ranking unlimited = ranker.rank();
  const Ranking limited = ranker.within_limits(unlimited);
  const Ranking placeable = refused.empty() ? limited : ranker.without(refused);

  std::vector<bool> is_top(jobs.size());
  for (const runorder_top_job& top : limited.top_jobs) is_top[top.job] = true;
  VerdictList list(jobs);
  const auto add = [&](std::uint32_t row) {
    const bool is_limited = limited.is_blocked(row) && placeable.is_blocked(row);
    const Ranking& latest = !placeable.is_blocked(row) ? placeable
                            : is_limited               ? unlimited
                                                       : limited;
    Verdict* verdict = list.add(row, latest);
    if (verdict == nullptr) return;
    verdict->is_top_job = verdict->is_top_job || is_top[row];
    if (is_limited || !latest.starts(row)) return;
    ++verdict->starts;
    verdict->is_passed_over = refused.contains(jobs[row]->kind);
  };
  // Should a job end before PBS looks, those at a limit still come in the right order.
  for (const Ranking* ranking : {&limited, &placeable, &unlimited}) {
    std::ranges::for_each(ranking->order, add);
  }
  const auto ranked = static_cast<std::ptrdiff_t>(list.size());
  for (std::uint32_t row = 0; row < jobs.size(); ++row) {
    if (jobs[row]->state == JobState::queued) add(row);
  }
  Verdicts verdicts{.ranked = list.take()};
  verdicts.unranked.assign(verdicts.ranked.begin() + ranked, verdicts.ranked.end());
  verdicts.ranked.resize(static_cast<std::size_t>(ranked));
  return verdicts;
}

}  // namespace runorder::pbs
