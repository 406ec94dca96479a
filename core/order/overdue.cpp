#include "core/order/overdue.h"

#include "core/model/job_terms.h"
#include "core/order/keys/key_sort.h"

namespace runorder {
namespace {

// An overdue job's key is, from the top: whether its owner floods the pool, its arrival, its place
// among the staged keys, whether it is a further row of the job before it, and its CPUs.
constexpr JobKey further_row_mark = JobKey{1} << limits::count_bits;
constexpr int position_shift = limits::count_bits + 1;
constexpr int arrival_shift = position_shift + row_bits;
constexpr JobKey flood_mark = JobKey{1} << (arrival_shift + arrival_bits);

std::int64_t cpus_of(JobKey key) { return static_cast<std::int64_t>(key % further_row_mark); }
Time eligible_time_of(JobKey key) {
  return static_cast<Time>(key >> (arrival_shift + limits::submit_rank_bits));
}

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
  overdue_.clear();
}

RunId Overdue::owner_of(const Job& job) {
  const std::uint32_t pool = input_->queues[job.queue].pool;
  const std::uint64_t key = std::uint64_t{pool} << 32 | owner_name(job);
  RunId owner = by_pool_and_name_.find(key);
  if (owner == IndexMap::absent) {
    owner = static_cast<RunId>(owners_.size());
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

void Overdue::file_by_owner(std::span<const JobKey> staged) {
  constexpr std::size_t rows_ahead = 16;
  oldest_first_.clear(overdue_.size());
  for (std::size_t next = 0; next < overdue_.size(); ++next) {
    const Job& upcoming =
        input_->jobs[row_of(staged[overdue_[std::min(next + rows_ahead, overdue_.size() - 1)]])];
    __builtin_prefetch(&upcoming.submit_time);
    prefetch(upcoming);
    const Job& job = input_->jobs[row_of(staged[overdue_[next]])];
    const RunId run = owner_of(job);
    Owner& owner = owners_[run];
    const std::uint64_t since = arrival(eligible_since(job), job);
    const bool is_further_row = (job.flags & Job::alternative) != 0 && job.id == owner.last_id &&
                                since == owner.last_arrival;
    owner.last_id = job.id;
    owner.last_arrival = since;
    const JobKey age = JobKey{since} << row_bits | overdue_[next];
    oldest_first_.add(age << position_shift |
                          (is_further_row ? further_row_mark : static_cast<JobKey>(job.ncpus)),
                      run);
  }
  oldest_first_.add_runs(owners_.size());
  oldest_first_.count_added();
  oldest_first_.distribute(JobRuns::Sorting::lazy);
}

// Each owner's oldest jobs are promoted while the owner holds less than their part of the pool, so
// a flood of overdue jobs leaves the rest of the pool to the usual order.
//
// Among the promoted, only age counts. Were a younger job to pass, it could take the CPUs that were
// drained for a batch of wide jobs, and each job of the batch would then cost a drain of its own.
// A batch that is still not through after several longest waits is a flood, and lets others pass.
void Overdue::promote_oldest(RunId owner, const Rules& rules) {
  constexpr Seconds waits_to_flood = 3;
  const std::uint32_t pool = owners_[owner].pool;
  const std::int64_t running_cpus = owners_[owner].held_cpus;
  const std::int64_t capacity = input_->pools[pool].ncpus;
  const auto pool_cpus =
      std::max<std::int64_t>(capacity == unlimited ? busy_cpus_[pool] : capacity, 1);
  const double most_cpus = static_cast<double>(pool_cpus) * rules.max_wait_user_percent / 100;
  const std::size_t first = promotions_.size();
  for (std::int64_t held = running_cpus; oldest_first_.size(owner) > 0; oldest_first_.pop(owner)) {
    const JobKey oldest = oldest_first_.front(owner);
    if ((oldest & further_row_mark) != 0) {
      promotions_.push_back(oldest);
      continue;
    }
    const std::int64_t ncpus = cpus_of(oldest);
    // Such a job cannot start yet, but without a planned start it would need a drain of its own.
    const bool is_next_of_wide_batch = held == running_cpus && capacity != unlimited &&
                                       static_cast<double>(ncpus) > most_cpus &&
                                       running_cpus + ncpus > capacity;
    if (static_cast<double>(held) >= most_cpus && !is_next_of_wide_batch) {
      if (input_->now - eligible_time_of(oldest) > waits_to_flood * rules.max_wait_seconds) {
        for (JobKey& promotion : std::span(promotions_).subspan(first)) {
          promotion |= flood_mark;
        }
      }
      return;
    }
    promotions_.push_back(oldest);
    held += std::max<std::int64_t>(ncpus, 1);
  }
}

std::span<const std::uint32_t> Overdue::choose(std::span<const JobKey> staged, const Rules& rules) {
  file_by_owner(staged);
  promotions_.clear();
  for (RunId owner = 0; owner < owners_.size(); ++owner) {
    promote_oldest(owner, rules);
  }
  sort_keys(promotions_, oldest_first_.sorting_room());
  overdue_.resize(promotions_.size());
  std::ranges::transform(promotions_, overdue_.begin(),
                         [](JobKey key) { return row_of(key >> position_shift); });
  return overdue_;
}

}  // namespace runorder
