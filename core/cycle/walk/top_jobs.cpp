#include "core/cycle/walk/top_jobs.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "core/cycle/walk/admission.h"

namespace runorder {

void TopJobs::begin() {
  planner_.clear();
  cycle_.top_jobs.clear();
}

// Only a cycle that plans a start pays for sorting the running jobs.
void TopJobs::draw_timeline(PoolState& pool) {
  const Table<Job> jobs = cycle_.input.jobs;
  const Time now = cycle_.input.now;
  ends_.clear();
  for (const JobIndex job : pool.running) {
    ends_.push_back(static_cast<std::uint64_t>(remaining_seconds(jobs[job], now)) << row_bits |
                    job);
  }
  boost::sort::pdqsort_branchless(ends_.begin(), ends_.end());
  for (const std::uint64_t end : ends_) {
    pool.timeline.add_running_end(now + static_cast<Seconds>(end >> row_bits),
                                  pool.needs_of(jobs[row_of(end)]));
  }
  pool.has_timeline = true;
}

bool TopJobs::try_to_plan(const Lineup::Pick& pick, Reason obstacle) {
  const Job& job = cycle_.input.jobs[pick.job];
  QueuePlan& queue = cycle_.plans.queues[job.queue];
  PoolState& pool = cycle_.pools[queue.pool];
  const bool may_plan = pick.is_overdue ? has_overdue_room(pool) : has_room(queue);
  if (!may_plan || obstacle == Reason::never_fits || obstacle == Reason::rejected) {
    return false;
  }
  if (!pool.has_timeline) {
    draw_timeline(pool);
  }

  const Time now = cycle_.input.now;
  const Resources needed = pool.needs_of(job);
  Planner::Request request{job.queue, queue.hours, needed, planned_seconds(job), now};
  request.needed.ncpus += reserve_against(needed, queue, pick.is_overdue);
  if (obstacle == Reason::no_place) {
    // It fits by our counts, so all that we know is that some job must end first.
    request.earliest = pool.timeline.first_change_after(now);
  }
  const auto start = request.earliest == never
                         ? std::nullopt
                         : planner_.find_start(request, pool.timeline, cycle_.hours);
  if (!start) {
    return false;
  }
  pool.timeline.book(pick.job, *start, *start + request.length, needed);
  cycle_.top_jobs.push_back({*start, pick.job});
  if (pick.is_overdue) {
    ++pool.overdue_top_jobs;
  } else {
    ++(queue.own_depth == Queue::unset_depth ? pool.shared_top_jobs : queue.top_jobs);
    --pool.open_top_slots;
  }
  return true;
}

}  // namespace runorder
