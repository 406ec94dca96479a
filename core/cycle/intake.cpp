#include "core/cycle/intake.h"

#include <array>
#include <cmath>

#include "core/cycle/prices.h"
#include "core/model/input_check.h"
#include "core/model/input_error.h"
#include "core/shares/tree/tree_policy.h"

namespace runorder {
namespace {

void take_run(CycleState& cycle, JobIndex index, const QueuePlan& queue) {
  const Job& job = cycle.input.jobs[index];
  for (Policy* const policy : *queue.charged_policies) {
    policy->note_run(policy->share_of(job, queue.name), index);
  }
  if (cycle.mode == Mode::rank && cycle.resumes_round_robin()) {
    cycle.site.turns.see_start(job.queue, std::min(job.start_time, cycle.input.now));
  }
  if (job.state != JobState::running) {
    return;
  }
  PoolState& pool = cycle.pools[queue.pool];
  pool.free -= pool.needs_of(job);
  if (pool.free.mem_kb < -limits::capacity) {
    throw InputError("the running jobs hold more than 2^60 kB of memory; mem_kb is in kilobytes");
  }
  if (cycle.may_plan()) {
    pool.running.push_back(index);
  }
  if (cycle.rules->max_wait_seconds > 0) {
    cycle.lineup.note_running(job);
  }
}

// Why a job is not to be considered; not_reached if it is.
[[gnu::noinline]] Reason screen(CycleState& cycle, JobIndex index, const QueuePlan& queue) {
  const Job& job = cycle.input.jobs[index];
  Site& site = cycle.site;
  if (site.figure_tree != nullptr && job.state != JobState::finished) {
    site.figure_tree->note_present(site.figure_tree->share_of(job, queue.name));
  }
  if (job.state == JobState::running || job.state == JobState::finished) {
    take_run(cycle, index, queue);
    return Reason::none;
  }
  const bool is_set_aside = !site.rejections.empty() &&
                            site.rejections.see_waiting(job.id, cycle.input.now, *cycle.rules);
  if (queue.policy != nullptr) {
    const ShareId share = queue.policy->share_of(job, queue.name);
    queue.policy->note_present(share);
    if (queue.policy->bars(share)) {
      return Reason::no_shares;
    }
  }
  if (job.state != JobState::queued) {
    return job.state == JobState::held ? Reason::held : Reason::blocked_by_host;
  }
  if (queue.closed != Reason::none) {
    return queue.closed;
  }
  return is_set_aside ? Reason::set_aside : Reason::not_reached;
}

void note_overdue(CycleState& cycle, std::span<const JobKey> block) {
  const Table<Job> jobs = cycle.input.jobs;
  const Time overdue_since = cycle.input.now - cycle.rules->max_wait_seconds;
  // Gathered without a branch, which would be unpredictable.
  std::array<const JobKey*, KeyPacker::block_size> overdue;
  std::size_t count = 0;
  for (const JobKey& key : block) {
    overdue[count] = &key;
    count += eligible_since(jobs[row_of(key)]) <= overdue_since ? 1 : 0;
  }
  for (const JobKey* const key : std::span(overdue).first(count)) {
    // A job that can never start would gain nothing by going first, and would stop a strict order.
    if (cycle.pools[cycle.queue_of(row_of(*key)).pool].can_ever_hold(jobs[row_of(*key)])) {
      cycle.lineup.note_overdue(*key);
    }
  }
}

void end_block(CycleState& cycle) {
  const std::span block = cycle.lineup.end_block();
  if (cycle.rules->max_wait_seconds > 0) {
    note_overdue(cycle, block);
  }
  if (cycle.prices_every_job()) {
    price_jobs(cycle, block);
  }
}

[[gnu::noinline]] void file_jobs(CycleState& cycle) {
  const Table<Job> jobs = cycle.input.jobs;
  const std::uint32_t queue_count = cycle.input.queues.size();
  const std::uint32_t name_count = cycle.name_count;
  QueuePlan* const queues = cycle.plans.queues.data();
  Reason* const reasons = cycle.reasons.make_room(jobs.size());
  std::fill_n(reasons, jobs.size(), Reason::not_reached);
  std::uint32_t all_flags = 0;
  if (cycle.prices_every_job()) {
    cycle.prices.make_room(jobs.size());
  }

  for (JobIndex index = 0; index < jobs.size();) {
    const auto block_end = std::min<std::size_t>(index + KeyPacker::block_size, jobs.size());
    for (; index < block_end; ++index) {
      const Job& job = jobs[index];
      jobs.read_ahead_of(index);
      if (is_malformed(job, queue_count, name_count)) [[unlikely]] {
        reasons[index] = Reason::malformed;
        cycle.first_malformed = std::min(cycle.first_malformed, index);
        ++cycle.malformed_count;
        continue;
      }
      QueuePlan& queue = queues[job.queue];
      if (job.state != JobState::queued || queue.screens_jobs) [[unlikely]] {
        if (reasons[index] = screen(cycle, index, queue); reasons[index] != Reason::not_reached) {
          continue;
        }
      }
      const ShareId share = queue.policy != nullptr ? queue.policy->share_of(job, queue.name) : 0;
      if (!cycle.lineup.add(index, queue, share)) [[unlikely]] {
        reasons[index] = Reason::no_shares;
        continue;
      }
      all_flags |= job.flags;
      if (job.ncpus < queue.least_cpus) [[unlikely]] {
        queue.least_cpus = job.ncpus;
      }
    }
    end_block(cycle);
  }
  cycle.alternatives.clear();
  if ((all_flags & Job::alternative) != 0) {
    cycle.alternatives.begin(jobs);
  }
}

// What the walk needs to know of each queue and pool, now that the jobs have been seen.
void sum_up_queues(CycleState& cycle) {
  for (QueuePlan& queue : cycle.plans.queues) {
    PoolState& pool = cycle.pools[queue.pool];
    if (queue.policy != nullptr) {
      // Less a rounding error, or 10% of 10% of 100 CPUs would come to more than 1.
      constexpr double rounding = 1 - 1e-12;
      queue.reserve_cpus = static_cast<std::int64_t>(
          std::ceil(queue.policy->reserve() * static_cast<double>(pool.total.ncpus) * rounding));
    }
    if (queue.least_cpus == INT32_MAX) {
      continue;
    }
    pool.has_candidates = true;
    pool.least_cpus =
        std::min<std::int64_t>(pool.least_cpus, queue.least_cpus & pool.counted.ncpus);
    if (cycle.is_strict() && pool.backfills) {
      const bool is_first_sharer =
          queue.own_depth == Queue::unset_depth && !std::exchange(pool.shares_depth, true);
      pool.open_top_slots +=
          is_first_sharer ? cycle.rules->backfill_depth : std::max(queue.own_depth, 0);
    }
  }
  for (PoolState& pool : cycle.pools) {
    pool.free_at_first = pool.free;
    pool.timeline.set_free_now(pool.free);
  }
}

void resume_turns(CycleState& cycle) {
  TurnMemory& turns = cycle.site.turns;
  turns.note_seen_starts();
  for (std::uint32_t row = 0; row < cycle.plans.queues.size(); ++row) {
    cycle.plans.lanes[cycle.plans.queues[row].lane].turn = turns.turn_of(row);
  }
}

}  // namespace

void take_in_jobs(CycleState& cycle) {
  Site& site = cycle.site;
  cycle.malformed_count = 0;
  cycle.first_malformed = no_job;
  cycle.values.bind(cycle.input, site.site_resources, site.figure_tree);
  cycle.lineup.begin(*cycle.rules, cycle.plans, cycle.values);
  for (const auto& policy : site.policies) {
    policy->begin(cycle.values);
  }
  if (cycle.resumes_round_robin()) {
    site.turns.begin(cycle.plans.queues);
  }

  file_jobs(cycle);

  cycle.lineup.count_waiting();
  for (const auto& policy : site.policies) {
    policy->settle();
  }
  site.rejections.forget_unseen();
  if (cycle.resumes_round_robin()) {
    resume_turns(cycle);
  }
  sum_up_queues(cycle);
  cycle.lineup.finish(cycle.mode == Mode::rank ? JobRuns::Sorting::whole : JobRuns::Sorting::lazy);
}

}  // namespace runorder
