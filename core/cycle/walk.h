#pragma once

#include "core/cycle/cycle_state.h"
#include "core/cycle/top_jobs.h"

namespace runorder {

// Takes jobs from the lineup one by one, and lets each outcome act on strict ordering, backfill and
// the shares' scores.
class Walk {
 public:
  explicit Walk(CycleState& cycle) : cycle_(cycle), top_jobs_(cycle) {}

  void begin();
  // The next job that may start, or no_job. Its outcome must be reported before the next call.
  JobIndex next();
  bool awaits_report() const { return offered_.job != no_job; }
  void report(Outcome outcome);
  // In place of next() and report(), for Mode::rank.
  void rank_all();

 private:
  using Pick = Lineup::Pick;

  void record(JobIndex job, Reason reason);
  void charge(const Pick& pick);
  void start(const Pick& pick, const Job& job, QueuePlan& queue);
  void fail(const Pick& pick, QueuePlan& queue, Reason reason);
  void note_rejected(const Job& job);
  bool stops_queue(const QueuePlan& queue) const;
  bool stops_pool(const PoolState& pool) const;
  bool reached_check_limit() const;
  void finish_if_done(PoolState& pool);
  void finish(Reason for_the_rest);
  void sift_if_due();
  void note_whose_failure_matters();
  void mark_hopeless();
  Reason try_ranked(const Pick& pick, const Job& job, QueuePlan& queue);
  void put_all_in_order();
  void judge(const Pick& pick);
  std::size_t judge_the_hopeless();

  CycleState& cycle_;
  TopJobs top_jobs_;
  Pick offered_;
  bool finished_ = false;
  std::uint32_t open_pools_ = 0;
  bool all_done_pools_stopped_ = true;
  std::size_t wasted_turns_ = 0;  // since the last sifting
  std::size_t patience_ = 0;
  std::vector<std::uint8_t> failure_matters_;  // by queue: to other jobs, as of the last sifting
};

}  // namespace runorder
