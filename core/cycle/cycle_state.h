#pragma once

#include <vector>

#include "core/backfill/opening_hours.h"
#include "core/cycle/alternatives.h"
#include "core/cycle/pool_state.h"
#include "core/cycle/site/site.h"
#include "core/order/lineup.h"

namespace runorder {

// What a cycle knows and has decided. Intake fills it, the walk advances it, explanations read it.
// It is reused, so that a warm cycle allocates nothing.
struct CycleState {
  explicit CycleState(Site& its_site) : site(its_site), hours(its_site.config) {}

  const QueuePlan& queue_of(JobIndex job) const { return plans.queues[input.jobs[job].queue]; }
  bool is_strict() const { return rules->strict_ordering.value_or(false); }
  bool resumes_round_robin() const { return rules->round_robin && rules->round_robin_resume; }
  bool may_plan() const { return is_strict() || rules->max_wait_seconds > 0; }
  bool prices_every_job() const { return mode == Mode::rank && plans.has_policies; }
  // The job at which a strict order stopped the queue or its pool, or no_job.
  JobIndex blocker_of(const QueuePlan& queue) const {
    return queue.blocker != no_job ? queue.blocker : pools[queue.pool].blocker;
  }

  Site& site;
  CycleInput input;
  Mode mode = Mode::full;
  PeriodSpan period;
  const Rules* rules = nullptr;
  std::uint32_t name_count = 0;  // when the cycle began
  OpeningHours hours;
  JobValues values;
  QueuePlans plans;
  std::vector<PoolState> pools;
  Lineup lineup;
  Alternatives alternatives;

  Buffer<double> prices;  // by row, in a ranking under fair share
  Buffer<Reason> reasons;
  Buffer<std::uint8_t> hold_back;
  Buffer<JobIndex> order;
  std::uint32_t order_count = 0;
  std::vector<JobIndex> started;
  std::vector<TopJob> top_jobs;
  std::uint32_t malformed_count = 0;
  JobIndex first_malformed = no_job;
};

}  // namespace runorder
