#include "core/explain/standing.h"

#include "core/cycle/walk/admission.h"

namespace runorder {

void Standings::index() {
  const std::size_t rows = cycle_.input.jobs.size();
  std::fill_n(positions_.make_room(rows), rows, no_position);
  for (std::uint32_t position = 0; position < cycle_.order_count; ++position) {
    positions_[cycle_.order[position]] = position;
  }
  top_job_of_.clear();
  for (std::uint32_t top = 0; top < cycle_.top_jobs.size(); ++top) {
    top_job_of_.insert(cycle_.top_jobs[top].job, top);
  }
  promotion_of_.clear();
  for (const Lineup::Pick& pick : cycle_.lineup.promoted()) {
    promotion_of_.insert(pick.job, 0);
  }
  is_indexed_ = true;
}

JobStanding Standings::of(JobIndex job) {
  JobStanding standing{.job = job, .reason = cycle_.reasons[job]};
  if (standing.reason == Reason::malformed) {
    return standing;
  }
  if (!is_indexed_) {
    index();
  }
  const QueuePlan& queue = cycle_.queue_of(job);
  const PoolState& pool = cycle_.pools[queue.pool];
  standing.is_overdue = promotion_of_.find(job) != IndexMap::absent;
  if (const std::uint32_t top = top_job_of_.find(job); top != IndexMap::absent) {
    standing.planned_start = cycle_.top_jobs[top].start_time;
  }
  standing.free = pool.free;
  if (positions_[job] != no_position) {
    standing.position = positions_[job];
    standing.free = pool.free_before(positions_[job]);
  } else if (standing.reason == Reason::not_reached && cycle_.blocker_of(queue) != no_job) {
    standing.reason = Reason::strict_order;
  } else if (standing.reason == Reason::not_reached || is_obstacle(standing.reason)) {
    // The cycle did not need to try it, so say what it would meet now.
    const Reason met =
        obstacle(cycle_.input.jobs[job], queue, pool, cycle_.input.now, standing.is_overdue);
    standing.reason = met == Reason::none ? Reason::not_reached : met;
  }
  return standing;
}

}  // namespace runorder
