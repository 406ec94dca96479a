#include "core/cycle/walk/ranking.h"

#include "core/cycle/prices.h"
#include "core/cycle/walk/admission.h"

namespace runorder {
namespace {

using Pick = Lineup::Pick;

// A ranking charges each job whatever becomes of it, so the order is known before any is tried.
void put_all_in_order(CycleState& cycle) {
  Lineup& lineup = cycle.lineup;
  const double* const prices = cycle.prices_every_job() ? cycle.prices.data() : nullptr;
  const std::span owners = lineup.owners();
  JobIndex* next = cycle.order.data();
  for (Pick pick = lineup.pop(); pick.job != no_job; pick = lineup.pop()) {
    lineup.pass_turn();
    *next++ = pick.job;
    if (prices == nullptr) {
      continue;
    }
    __builtin_prefetch(&prices[pick.upcoming]);
    const RunOwner& owner = owners[pick.run];
    const double price = prices[pick.job];
    if (price > no_price && cycle.alternatives.claim_charge(pick.job) && owner.policy != nullptr) {
      owner.policy->charge(owner.share, price);
    }
  }
}

// Should the host find room that we do not see, the reserve and the calendar still hold.
inline bool must_hold_back(const Job& job, const QueuePlan& queue, Reason reason, bool is_overdue) {
  const bool may_find_room = reason != Reason::started && reason != Reason::started_elsewhere &&
                             reason != Reason::never_fits;
  return traits_of(reason).forbids_start ||
         (may_find_room &&
          ((queue.reserve_cpus > 0 && !is_overdue) || crossing(job, queue) != Reason::none));
}

void take_turn(CycleState& cycle, Judge& judge, const Pick& pick) {
  const Job& job = cycle.input.jobs[pick.job];
  QueuePlan& queue = cycle.plans.queues[job.queue];
  Reason reason = judge.reason_to_skip(pick.job, queue);
  if (reason == Reason::none) {
    reason = obstacle(job, queue, cycle.pools[queue.pool], cycle.input.now, pick.is_overdue);
    if (reason == Reason::none) {
      reason = (job.flags & Job::reject) != 0 ? Reason::rejected : Reason::started;
    }
    if (reason == Reason::started) {
      judge.start(pick.job);
    } else {
      judge.fail(pick, queue, reason);
    }
  }
  cycle.reasons[pick.job] = reason;
  cycle.hold_back[pick.job] = must_hold_back(job, queue, reason, pick.is_overdue) ? 1 : 0;
}

// Reading the table in its own order is several times faster than in the ranking's, and does as
// well for each job whose reason no other job's turn can change. Returns how many they were.
std::size_t judge_the_hopeless(CycleState& cycle, Judge& judge) {
  const std::span failure_matters = judge.whose_failure_matters();
  const Table<Job> jobs = cycle.input.jobs;
  const QueuePlan* const queues = cycle.plans.queues.data();
  const PoolState* const pools = cycle.pools.data();
  Reason* const reasons = cycle.reasons.data();
  std::uint8_t* const hold_back = cycle.hold_back.data();
  const Time now = cycle.input.now;
  std::size_t judged = 0;
  for (JobIndex index = 0; index < jobs.size(); ++index) {
    if (reasons[index] != Reason::not_reached || cycle.alternatives.has_other_rows(index)) {
      continue;
    }
    const Job& job = jobs[index];
    jobs.read_ahead_of(index);
    const QueuePlan& queue = queues[job.queue];
    const PoolState& pool = pools[queue.pool];
    Reason reason = Reason::none;
    if (failure_matters[job.queue] != 0) {
      reason = judge.reason_to_skip(index, queue);
    } else if (lacks(pool.needs_of(job).ncpus, pool.free.ncpus)) {
      reason = obstacle(job, queue, pool, now, false);
    }
    if (reason != Reason::none) {
      reasons[index] = reason;
      hold_back[index] = must_hold_back(job, queue, reason, false) ? 1 : 0;
      ++judged;
    }
  }
  return judged;
}

}  // namespace

void rank_all(CycleState& cycle, Judge& judge) {
  const Table<Job> jobs = cycle.input.jobs;
  const Reason* const reasons = cycle.reasons.data();
  std::transform(reasons, reasons + jobs.size(), cycle.hold_back.make_room(jobs.size()),
                 [](Reason screened) { return traits_of(screened).forbids_start; });
  const std::size_t overdue = cycle.lineup.promoted().size();
  const std::span order(cycle.order.data(), overdue + cycle.lineup.remaining());
  put_all_in_order(cycle);

  std::size_t wasted_turns = 0;
  std::size_t patience = turns_worth_a_pass_over(order.size());
  std::uint32_t& position = cycle.order_count;
  for (std::size_t unjudged = order.size(); unjudged > 0; ++position) {
    constexpr std::size_t rows_ahead = 12;
    const JobIndex upcoming = order[std::min(position + rows_ahead, order.size() - 1)];
    if (reasons[upcoming] == Reason::not_reached) {
      prefetch(jobs[upcoming]);
    }
    const JobIndex job = order[position];
    if (reasons[job] != Reason::not_reached) {
      continue;
    }
    take_turn(cycle, judge, {.job = job, .is_overdue = position < overdue});
    --unjudged;
    if (reasons[job] != Reason::started && position >= overdue && ++wasted_turns >= patience) {
      constexpr std::size_t backoff = 8;
      unjudged -= judge_the_hopeless(cycle, judge);
      patience *= backoff;
    }
  }
  position = static_cast<std::uint32_t>(order.size());
}

}  // namespace runorder
