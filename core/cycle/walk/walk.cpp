#include "core/cycle/walk/walk.h"

#include "core/cycle/walk/admission.h"

namespace runorder {

void Walk::begin() {
  offered_ = {};
  open_pools_ = static_cast<std::uint32_t>(
      std::ranges::count(cycle_.pools, true, &PoolState::has_candidates));
  finished_ = open_pools_ == 0;
  all_done_pools_stopped_ = true;
  wasted_turns_ = 0;
  patience_ = turns_worth_a_pass_over(cycle_.lineup.remaining());
}

void Walk::charge(const Pick& pick) {
  const RunOwner& owner = cycle_.lineup.owners()[pick.run];
  if (cycle_.alternatives.claim_charge(pick.job) && owner.policy != nullptr) {
    owner.policy->charge_job(owner.share, pick.job);
  }
}

void Walk::finish(Reason for_the_rest) {
  finished_ = true;
  if (for_the_rest != Reason::not_reached) {
    const std::span reasons(cycle_.reasons.data(), cycle_.input.jobs.size());
    std::ranges::transform(reasons, reasons.begin(), [=](Reason reason) {
      return reason == Reason::not_reached ? for_the_rest : reason;
    });
  }
}

inline void Walk::finish_if_done(PoolState& pool) {
  const bool is_full = cycle_.mode == Mode::starts && lacks(pool.least_cpus, pool.free.ncpus) &&
                       pool.open_top_slots == 0 && !judge_.stops_pool(pool) &&
                       !(cycle_.lineup.has_overdue() && TopJobs::has_overdue_room(pool));
  if ((is_full || pool.blocker != no_job) && !std::exchange(pool.is_done, true)) {
    all_done_pools_stopped_ = all_done_pools_stopped_ && pool.blocker != no_job;
    if (--open_pools_ == 0) {
      finish(all_done_pools_stopped_ ? Reason::strict_order : Reason::not_reached);
    }
  }
  if (judge_.reached_check_limit() && !finished_) {
    finish(Reason::check_limit);
  }
}

inline void Walk::end_turn(const Pick& pick, QueuePlan& queue, Reason reason) {
  if (reason == Reason::started) {
    judge_.start(pick.job);
  }
  if (reason == Reason::started || judge_.fail(pick, queue, reason)) {
    charge(pick);
  }
  cycle_.reasons[pick.job] = reason;
  cycle_.order[cycle_.order_count++] = pick.job;
  cycle_.lineup.pass_turn();
  finish_if_done(cycle_.pools[queue.pool]);
}

// A job is hopeless if it cannot start, and its failing would change nothing for any other. It gets
// its reason without a turn.
void Walk::mark_hopeless() {
  const std::span failure_matters = judge_.whose_failure_matters();
  const Table<Job> jobs = cycle_.input.jobs;
  const Time now = cycle_.input.now;
  Reason* const reasons = cycle_.reasons.data();
  for (JobIndex index = 0; index < jobs.size(); ++index) {
    if (reasons[index] != Reason::not_reached) {
      continue;
    }
    const Job& job = jobs[index];
    jobs.read_ahead_of(index);
    const QueuePlan& queue = cycle_.plans.queues[job.queue];
    if (cycle_.blocker_of(queue) != no_job) {
      reasons[index] = Reason::strict_order;
    } else if (failure_matters[job.queue] == 0) {
      const Reason reason = obstacle(job, queue, cycle_.pools[queue.pool], now, false);
      reasons[index] = reason == Reason::none ? Reason::not_reached : reason;
    }
  }
}

inline void Walk::sift_if_due() {
  if (++wasted_turns_ < patience_ || cycle_.mode != Mode::starts || cycle_.lineup.has_overdue() ||
      cycle_.rules->max_job_check > 0) {
    return;
  }
  const std::size_t before = cycle_.lineup.remaining();
  mark_hopeless();
  cycle_.lineup.sift(cycle_.reasons.data());
  const std::size_t after = cycle_.lineup.remaining();
  constexpr std::size_t backoff = 3;
  patience_ = after > before / 2 ? patience_ * backoff : turns_worth_a_pass_over(after);
  wasted_turns_ = 0;
  finished_ = after == 0;
}

JobIndex Walk::next() {
  while (!finished_) {
    const Pick pick = cycle_.lineup.pop();
    if (pick.job == no_job) {
      finished_ = true;
      break;
    }
    // The rows are read in an order that no hardware prefetcher can guess.
    prefetch(cycle_.input.jobs[pick.upcoming]);
    const Job& job = cycle_.input.jobs[pick.job];
    QueuePlan& queue = cycle_.plans.queues[job.queue];
    if (const Reason skipped = judge_.reason_to_skip(pick.job, queue); skipped != Reason::none) {
      cycle_.reasons[pick.job] = skipped;
      sift_if_due();
      continue;
    }
    const Reason reason =
        obstacle(job, queue, cycle_.pools[queue.pool], cycle_.input.now, pick.is_overdue);
    if (reason == Reason::none) {
      offered_ = pick;
      return pick.job;
    }
    end_turn(pick, queue, reason);
    if (!finished_) {
      sift_if_due();
    }
  }
  return no_job;
}

void Walk::report(Outcome outcome) {
  const Pick pick = std::exchange(offered_, {});
  const Job& job = cycle_.input.jobs[pick.job];
  QueuePlan& queue = cycle_.plans.queues[job.queue];
  switch (outcome) {
    case Outcome::blocked:
      cycle_.reasons[pick.job] = Reason::blocked_by_host;
      return;
    case Outcome::started:
      if (cycle_.resumes_round_robin()) {
        cycle_.site.turns.note_served(job.queue);
      }
      return end_turn(pick, queue, Reason::started);
    case Outcome::rejected:
      return end_turn(pick, queue, Reason::rejected);
    case Outcome::no_place:
      return end_turn(pick, queue, Reason::no_place);
  }
}

}  // namespace runorder
