#include "core/cycle/walk.h"

#include "core/cycle/admission.h"
#include "core/cycle/prices.h"

namespace runorder {
namespace {

// A turn costs as much as sifting some dozens of jobs.
std::size_t turns_worth_a_sifting(std::size_t jobs) {
  constexpr std::size_t least = 8;
  constexpr std::size_t jobs_per_turn = 128;
  return least + jobs / jobs_per_turn;
}

// Whether the reason would still forbid a start if the host found room for the job.
bool forbids_start(Reason reason) {
  switch (reason) {
    case Reason::prime_only:
    case Reason::non_prime_only:
    case Reason::dedicated_only:
    case Reason::dedicated_time:
    case Reason::no_shares:
    case Reason::set_aside:
    case Reason::reserve:
    case Reason::crosses_period:
    case Reason::crosses_dedicated:
    case Reason::delays_top_job:
    case Reason::strict_order:
    case Reason::check_limit:
      return true;
    default:
      return false;
  }
}

}  // namespace

void Walk::begin() {
  offered_ = {};
  cycle_.order.make_room(cycle_.input.jobs.size());
  cycle_.order_count = 0;
  cycle_.started.clear();
  top_jobs_.begin();
  open_pools_ = static_cast<std::uint32_t>(
      std::ranges::count(cycle_.pools, true, &PoolState::has_candidates));
  finished_ = open_pools_ == 0;
  all_done_pools_stopped_ = true;
  wasted_turns_ = 0;
  patience_ = turns_worth_a_sifting(cycle_.lineup.remaining());
}

inline void Walk::record(JobIndex job, Reason reason) {
  cycle_.reasons[job] = reason;
  cycle_.order[cycle_.order_count++] = job;
  cycle_.lineup.pass_turn();
}

// A ranking has charged the job already.
inline void Walk::charge(const Pick& pick) {
  if (cycle_.mode == Mode::rank || !cycle_.alternatives.claim_charge(pick.job)) {
    return;
  }
  if (const RunOwner& owner = cycle_.lineup.owners()[pick.run]; owner.policy != nullptr) {
    owner.policy->charge_job(owner.share, pick.job);
  }
}

void Walk::start(const Pick& pick, const Job& job, QueuePlan& queue) {
  PoolState& pool = cycle_.pools[queue.pool];
  const Resources needed = pool.needs_of(job);
  pool.free -= needed;
  pool.levels.push_back({cycle_.order_count, pool.free});
  if (cycle_.may_plan()) {
    pool.timeline.add_start(cycle_.input.now, cycle_.input.now + planned_seconds(job), needed);
  }
  cycle_.started.push_back(pick.job);
  cycle_.alternatives.note_started(pick.job);
  charge(pick);
}

void Walk::note_rejected(const Job& job) {
  if (cycle_.rules->set_aside_after > 0) {
    cycle_.site.rejections.note_rejected(job.id, cycle_.input.now);
  }
}

inline bool Walk::stops_pool(const PoolState& pool) const {
  return cycle_.is_strict() && !pool.backfills && !cycle_.rules->strict_per_queue;
}

// Under backfill, a queue that may have no top job keeps its strict order by stopping. OpenPBS lets
// one queue's depth lift that from all queues without a depth (StrictTest.DepthOfOneQueue...).
inline bool Walk::stops_queue(const QueuePlan& queue) const {
  const int depth =
      queue.own_depth == Queue::unset_depth ? cycle_.rules->backfill_depth : queue.own_depth;
  return cycle_.rules->strict_per_queue || (cycle_.is_strict() && depth == 0);
}

inline void Walk::fail(const Pick& pick, QueuePlan& queue, Reason reason) {
  if (reason == Reason::reserve) {
    return;
  }
  if ((pick.is_overdue || top_jobs_.has_room(queue)) && !cycle_.alternatives.is_planned(pick.job) &&
      top_jobs_.try_to_plan(pick, reason)) {
    cycle_.alternatives.note_planned(pick.job);
    charge(pick);
  } else if (pick.is_overdue && crossing(cycle_.input.jobs[pick.job], queue) != Reason::none) {
    return;  // the calendar has no place for it: it would stay first, and stop the rest, for good
  }
  PoolState& pool = cycle_.pools[queue.pool];
  if (stops_pool(pool)) {
    pool.blocker = pick.job;
  } else if (stops_queue(queue)) {
    queue.blocker = pick.job;
  }
}

inline bool Walk::reached_check_limit() const {
  return cycle_.rules->max_job_check > 0 && cycle_.order_count >= cycle_.rules->max_job_check;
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
                       pool.open_top_slots == 0 && !stops_pool(pool) &&
                       !(cycle_.lineup.has_overdue() && TopJobs::has_overdue_room(pool));
  if ((is_full || pool.blocker != no_job) && !std::exchange(pool.is_done, true)) {
    all_done_pools_stopped_ = all_done_pools_stopped_ && pool.blocker != no_job;
    if (--open_pools_ == 0) {
      finish(all_done_pools_stopped_ ? Reason::strict_order : Reason::not_reached);
    }
  }
  if (reached_check_limit() && !finished_) {
    finish(Reason::check_limit);
  }
}

void Walk::note_whose_failure_matters() {
  failure_matters_.clear();
  for (const QueuePlan& queue : cycle_.plans.queues) {
    failure_matters_.push_back(top_jobs_.has_room(queue) || stops_pool(cycle_.pools[queue.pool]) ||
                                       stops_queue(queue)
                                   ? 1
                                   : 0);
  }
}

// A job is hopeless if it cannot start, and its failing would change nothing for any other. It gets
// its reason without a turn.
void Walk::mark_hopeless() {
  note_whose_failure_matters();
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
    } else if (failure_matters_[job.queue] == 0) {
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
  patience_ = after > before / 2 ? patience_ * backoff : turns_worth_a_sifting(after);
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
    PoolState& pool = cycle_.pools[queue.pool];
    if (cycle_.alternatives.has_started(pick.job)) {
      cycle_.reasons[pick.job] = Reason::started_elsewhere;
      continue;
    }
    if (cycle_.blocker_of(queue) != no_job) {
      cycle_.reasons[pick.job] = Reason::strict_order;
      sift_if_due();
      continue;
    }
    const Reason reason = obstacle(job, queue, pool, cycle_.input.now, pick.is_overdue);
    if (reason == Reason::none) {
      offered_ = pick;
      return pick.job;
    }
    fail(pick, queue, reason);
    record(pick.job, reason);
    finish_if_done(pool);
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
      start(pick, job, queue);
      if (cycle_.resumes_round_robin()) {
        cycle_.site.turns.note_served(job.queue);
      }
      record(pick.job, Reason::started);
      break;
    case Outcome::rejected:
      note_rejected(job);
      fail(pick, queue, Reason::rejected);
      record(pick.job, Reason::rejected);
      break;
    case Outcome::no_place:
      fail(pick, queue, Reason::no_place);
      record(pick.job, Reason::no_place);
      break;
  }
  finish_if_done(cycle_.pools[queue.pool]);
}

// What would become of the job if the host tried it now.
inline Reason Walk::try_ranked(const Pick& pick, const Job& job, QueuePlan& queue) {
  if (cycle_.alternatives.has_started(pick.job)) {
    return Reason::started_elsewhere;
  }
  if (cycle_.blocker_of(queue) != no_job) {
    return Reason::strict_order;
  }
  if (reached_check_limit()) {
    return Reason::check_limit;
  }
  Reason reason = obstacle(job, queue, cycle_.pools[queue.pool], cycle_.input.now, pick.is_overdue);
  if (reason == Reason::none && (job.flags & Job::reject) == 0) {
    start(pick, job, queue);
    return Reason::started;
  }
  if (reason == Reason::none) {
    reason = Reason::rejected;
    note_rejected(job);
  }
  fail(pick, queue, reason);
  return reason;
}

inline void Walk::judge(const Pick& pick) {
  const Job& job = cycle_.input.jobs[pick.job];
  QueuePlan& queue = cycle_.plans.queues[job.queue];
  const Reason reason = try_ranked(pick, job, queue);
  const bool may_find_room = reason != Reason::started && reason != Reason::started_elsewhere &&
                             reason != Reason::never_fits;
  if (may_find_room &&
      ((queue.reserve_cpus > 0 && !pick.is_overdue) || crossing(job, queue) != Reason::none)) {
    cycle_.hold_back[pick.job] = 1;
  }
  cycle_.reasons[pick.job] = reason;
}

// Reading the table in its own order is several times faster than in the ranking's, and does as
// well for each job whose reason no other job's turn can change. Returns how many they were.
[[gnu::flatten]] std::size_t Walk::judge_the_hopeless() {
  note_whose_failure_matters();
  const Table<Job> jobs = cycle_.input.jobs;
  const bool has_check_limit = cycle_.rules->max_job_check > 0;
  const bool is_past_limit = reached_check_limit();
  std::size_t judged = 0;
  for (JobIndex index = 0; index < jobs.size(); ++index) {
    if (cycle_.reasons[index] != Reason::not_reached) {
      continue;
    }
    const Job& job = jobs[index];
    jobs.read_ahead_of(index);
    const QueuePlan& queue = cycle_.plans.queues[job.queue];
    const PoolState& pool = cycle_.pools[queue.pool];
    const bool fails_quietly = !has_check_limit && failure_matters_[job.queue] == 0 &&
                               lacks(pool.needs_of(job).ncpus, pool.free.ncpus);
    if ((fails_quietly || is_past_limit || cycle_.blocker_of(queue) != no_job) &&
        !cycle_.alternatives.has_other_rows(index)) {
      judge({.job = index});
      ++judged;
    }
  }
  return judged;
}

// A ranking charges each job whatever becomes of it, so the whole order is known before any is
// tried.
void Walk::put_all_in_order() {
  Lineup& lineup = cycle_.lineup;
  const double* const prices = cycle_.prices_every_job() ? cycle_.prices.data() : nullptr;
  const std::span owners = lineup.owners();
  JobIndex* next = cycle_.order.data();
  for (Pick pick = lineup.pop(); pick.job != no_job; pick = lineup.pop()) {
    lineup.pass_turn();
    *next++ = pick.job;
    if (prices == nullptr) {
      continue;
    }
    __builtin_prefetch(&prices[pick.upcoming]);
    const RunOwner& owner = owners[pick.run];
    const double price = prices[pick.job];
    if (price > no_price && cycle_.alternatives.claim_charge(pick.job) && owner.policy != nullptr) {
      owner.policy->charge(owner.share, price);
    }
  }
}

void Walk::rank_all() {
  const Table<Job> jobs = cycle_.input.jobs;
  std::uint8_t* const hold_back = cycle_.hold_back.make_room(jobs.size());
  std::fill_n(hold_back, jobs.size(), 0);
  const std::size_t overdue = cycle_.lineup.promoted().size();
  const std::span order(cycle_.order.data(), overdue + cycle_.lineup.remaining());
  put_all_in_order();

  const Reason* const reasons = cycle_.reasons.data();
  std::uint32_t& position = cycle_.order_count;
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
    judge({.job = job, .is_overdue = position < overdue});
    --unjudged;
    if (reasons[job] != Reason::started && position >= overdue && ++wasted_turns_ >= patience_) {
      constexpr std::size_t backoff = 8;
      unjudged -= judge_the_hopeless();
      patience_ *= backoff;
    }
  }
  position = static_cast<std::uint32_t>(order.size());
  for (JobIndex job = 0; job < jobs.size(); ++job) {
    hold_back[job] |= forbids_start(reasons[job]) ? 1 : 0;
  }
  finished_ = true;
}

}  // namespace runorder
