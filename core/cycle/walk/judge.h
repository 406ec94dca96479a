#pragma once

#include <vector>

#include "core/cycle/cycle_state.h"
#include "core/cycle/walk/top_jobs.h"

namespace runorder {

// What one job's turn does to the pools, to strict ordering and to backfill, in every mode.
class Judge {
 public:
  using Pick = Lineup::Pick;

  explicit Judge(CycleState& cycle) : cycle_(cycle), top_jobs_(cycle) {}

  void begin();

  // Reason::none if the job gets its turn.
  Reason reason_to_skip(JobIndex job, const QueuePlan& queue) const {
    if (cycle_.alternatives.has_started(job)) {
      return Reason::started_elsewhere;
    }
    if (cycle_.blocker_of(queue) != no_job) {
      return Reason::strict_order;
    }
    return reached_check_limit() ? Reason::check_limit : Reason::none;
  }
  // A turn ends with one of these two.
  void start(JobIndex index);
  // Says whether the job got a planned start.
  bool fail(const Pick& pick, QueuePlan& queue, Reason reason);

  bool reached_check_limit() const {
    return cycle_.rules->max_job_check > 0 && turns_ >= cycle_.rules->max_job_check;
  }
  bool stops_pool(const PoolState& pool) const {
    return cycle_.is_strict() && !pool.backfills && !cycle_.rules->strict_per_queue;
  }
  // By queue: 0 if, from now on, no failure there changes anything for another job.
  std::span<const std::uint8_t> whose_failure_matters();

 private:
  bool stops_queue(const QueuePlan& queue) const;

  CycleState& cycle_;
  TopJobs top_jobs_;
  std::uint32_t turns_ = 0;
  std::vector<std::uint8_t> failure_matters_;
};

// A turn costs as much as a look at some dozens of jobs in the table's own order.
inline std::size_t turns_worth_a_pass_over(std::size_t jobs) {
  constexpr std::size_t least = 8;
  constexpr std::size_t jobs_per_turn = 128;
  return least + jobs / jobs_per_turn;
}

}  // namespace runorder
