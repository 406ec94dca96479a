#pragma once

#include <vector>

#include "core/backfill/planner.h"
#include "core/cycle/cycle_state.h"

namespace runorder {

// Gives jobs that cannot start a planned start, as far as the backfill depths have room.
class TopJobs {
 public:
  explicit TopJobs(CycleState& cycle) : cycle_(cycle) {}

  void begin();
  bool has_room(const QueuePlan& queue) const {
    const PoolState& pool = cycle_.pools[queue.pool];
    return pool.open_top_slots > 0 && (queue.own_depth == Queue::unset_depth
                                           ? pool.shared_top_jobs < cycle_.rules->backfill_depth
                                           : queue.top_jobs < queue.own_depth);
  }
  static bool has_overdue_room(const PoolState& pool) {
    constexpr int most_overdue_top_jobs = 100;
    return pool.overdue_top_jobs < most_overdue_top_jobs;
  }
  // Says whether the job became a top job.
  bool try_to_plan(const Lineup::Pick& pick, Reason obstacle);

 private:
  void draw_timeline(PoolState& pool);

  CycleState& cycle_;
  Planner planner_;
  std::vector<std::uint64_t> ends_;
};

}  // namespace runorder
