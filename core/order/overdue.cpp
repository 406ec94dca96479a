#include "core/order/overdue.h"

#include "core/model/job_terms.h"

namespace runorder {
namespace {

Name owner_name(const Job& job) {
  for (const Name name : {job.user, job.account, job.share}) {
    if (name != no_name) {
      return name;
    }
  }
  return job.group;
}

}  // namespace

void Overdue::begin(const CycleInput& input) {
  input_ = &input;
  by_pool_and_name_.clear();
  owners_.clear();
  busy_cpus_.assign(input.pools.size(), 0);
  oldest_first_.clear(input.jobs.size());
}

RunId Overdue::owner_of(const Job& job) {
  const std::uint32_t pool = input_->queues[job.queue].pool;
  const std::uint64_t key = std::uint64_t{pool} << 32 | owner_name(job);
  RunId owner = by_pool_and_name_.find(key);
  if (owner == IndexMap::absent) {
    owner = oldest_first_.add_run();
    owners_.push_back({pool});
    by_pool_and_name_.insert(key, owner);
  }
  return owner;
}

void Overdue::note_running(const Job& job) {
  Owner& owner = owners_[owner_of(job)];
  owner.held_cpus += job.ncpus;
  busy_cpus_[owner.pool] += job.ncpus;
}

void Overdue::note_overdue(const Job& job, std::uint32_t staged_position) {
  oldest_first_.add(JobKey{arrival(eligible_since(job), job)} << row_bits | staged_position,
                    owner_of(job));
}

// Each owner's oldest jobs are promoted while the owner holds less than their part of the pool, so
// a flood of overdue jobs leaves the rest of the pool to the usual order.
//
// Among the promoted, only age counts. Were a younger job to pass, it could take the CPUs that were
// drained for a batch of wide jobs, and each job of the batch would then cost a drain of its own.
// A batch that is still not through after several longest waits is a flood, and lets others pass.
std::span<const JobKey> Overdue::choose(std::span<const JobKey> staged, const Rules& rules) {
  constexpr Seconds waits_to_flood = 3;
  constexpr JobKey flood_mark = JobKey{1} << (arrival_bits + row_bits);
  const auto job_of = [&](JobKey age) -> const Job& {
    return input_->jobs[row_of(staged[row_of(age)])];
  };
  promotions_.clear();
  oldest_first_.distribute(JobRuns::Sorting::lazy);
  for (RunId run = 0; run < owners_.size(); ++run) {
    const auto [pool, running_cpus] = owners_[run];
    const std::int64_t capacity = input_->pools[pool].ncpus;
    const auto pool_cpus =
        std::max<std::int64_t>(capacity == unlimited ? busy_cpus_[pool] : capacity, 1);
    const double most_cpus = static_cast<double>(pool_cpus) * rules.max_wait_user_percent / 100;
    const std::size_t first = promotions_.size();
    for (std::int64_t held = running_cpus; oldest_first_.size(run) > 0; oldest_first_.pop(run)) {
      const JobKey age = oldest_first_.front(run);
      const std::int32_t ncpus = job_of(age).ncpus;
      // Such a job cannot start yet, but without a planned start it would need a drain of its own.
      const bool is_next_of_wide_batch = held == running_cpus && capacity != unlimited &&
                                         static_cast<double>(ncpus) > most_cpus &&
                                         running_cpus + ncpus > capacity;
      if (static_cast<double>(held) >= most_cpus && !is_next_of_wide_batch) {
        break;
      }
      promotions_.push_back(age);
      held += std::max(ncpus, 1);
    }
    if (oldest_first_.size(run) > 0 &&
        input_->now - eligible_since(job_of(oldest_first_.front(run))) >
            waits_to_flood * rules.max_wait_seconds) {
      for (JobKey& promotion : std::span(promotions_).subspan(first)) {
        promotion |= flood_mark;
      }
    }
  }
  JobRuns::sort(promotions_);
  return promotions_;
}

}  // namespace runorder
