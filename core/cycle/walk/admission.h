#pragma once

#include "core/cycle/cycle_state.h"

namespace runorder {

// An overdue job may use the reserve, and one that wants no CPUs does not touch it.
inline std::int64_t reserve_against(const Resources& needed, const QueuePlan& queue,
                                    bool is_overdue) {
  return is_overdue || needed.ncpus == 0 ? 0 : queue.reserve_cpus;
}

inline Reason crossing(const Job& job, const QueuePlan& queue) {
  const Seconds length = planned_seconds(job);
  if (length > queue.longest_in_period) {
    return Reason::crosses_period;
  }
  return length > queue.longest_by_dedicated_time ? Reason::crosses_dedicated : Reason::none;
}

// Why the job cannot start now; Reason::none if it can. Within a cycle, a "no" is final.
inline Reason obstacle(const Job& job, const QueuePlan& queue, const PoolState& pool, Time now,
                       bool is_overdue) {
  Resources needed = pool.needs_of(job);
  const std::int64_t reserve = reserve_against(needed, queue, is_overdue);
  if (!pool.can_ever_hold(job)) {
    return Reason::never_fits;
  }
  if (needed.ncpus + reserve > pool.total.ncpus) {
    return Reason::reserve;
  }
  if (lacks(needed.ncpus, pool.free.ncpus)) {
    return Reason::needs_cpus;
  }
  if (lacks(needed.mem_kb, pool.free.mem_kb)) {
    return Reason::needs_memory;
  }
  if (lacks(needed.ngpus, pool.free.ngpus)) {
    return Reason::needs_gpus;
  }
  needed.ncpus += reserve;
  if (lacks(needed.ncpus, pool.free.ncpus)) {
    return Reason::reserve;
  }
  if (const Reason boundary = crossing(job, queue); boundary != Reason::none) {
    return boundary;
  }
  return pool.timeline.first_delayed(now + planned_seconds(job), needed) == nullptr
             ? Reason::none
             : Reason::delays_top_job;
}

}  // namespace runorder
