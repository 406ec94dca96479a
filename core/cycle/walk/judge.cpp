#include "core/cycle/walk/judge.h"

#include "core/cycle/walk/admission.h"

namespace runorder {

void Judge::begin() {
  cycle_.order.make_room(cycle_.input.jobs.size());
  cycle_.order_count = 0;
  cycle_.started.clear();
  top_jobs_.begin();
  turns_ = 0;
}

void Judge::start(JobIndex index) {
  ++turns_;
  const Job& job = cycle_.input.jobs[index];
  PoolState& pool = cycle_.pools[cycle_.queue_of(index).pool];
  const Resources needed = pool.needs_of(job);
  pool.free -= needed;
  pool.levels.push_back({cycle_.order_count, pool.free});
  if (cycle_.may_plan()) {
    pool.timeline.add_start(cycle_.input.now, cycle_.input.now + planned_seconds(job), needed);
  }
  cycle_.started.push_back(index);
  cycle_.alternatives.note_started(index);
}

// Under backfill, a queue that may have no top job keeps its strict order by stopping. OpenPBS lets
// one queue's depth lift that from all queues without a depth (StrictTest.DepthOfOneQueue...).
bool Judge::stops_queue(const QueuePlan& queue) const {
  const int depth =
      queue.own_depth == Queue::unset_depth ? cycle_.rules->backfill_depth : queue.own_depth;
  return cycle_.rules->strict_per_queue || (cycle_.is_strict() && depth == 0);
}

bool Judge::fail(const Pick& pick, QueuePlan& queue, Reason reason) {
  ++turns_;
  if (reason == Reason::reserve) {
    return false;
  }
  const Job& job = cycle_.input.jobs[pick.job];
  if (reason == Reason::rejected && cycle_.rules->set_aside_after > 0) {
    cycle_.site.rejections.note_rejected(job.id, cycle_.input.now);
  }
  const bool is_planned = (pick.is_overdue || top_jobs_.has_room(queue)) &&
                          !cycle_.alternatives.is_planned(pick.job) &&
                          top_jobs_.try_to_plan(pick, reason);
  if (is_planned) {
    cycle_.alternatives.note_planned(pick.job);
  } else if (pick.is_overdue && crossing(job, queue) != Reason::none) {
    return false;  // the calendar has no place for it: it would stay first, and stop the rest, for
                   // good
  }
  PoolState& pool = cycle_.pools[queue.pool];
  if (stops_pool(pool)) {
    pool.blocker = pick.job;
  } else if (stops_queue(queue)) {
    queue.blocker = pick.job;
  }
  return is_planned;
}

std::span<const std::uint8_t> Judge::whose_failure_matters() {
  failure_matters_.clear();
  for (const QueuePlan& queue : cycle_.plans.queues) {
    const bool matters = cycle_.rules->max_job_check > 0 || top_jobs_.has_room(queue) ||
                         stops_pool(cycle_.pools[queue.pool]) || stops_queue(queue);
    failure_matters_.push_back(matters ? 1 : 0);
  }
  return failure_matters_;
}

}  // namespace runorder
