#include "core/cycle/prices.h"

#include <array>

namespace runorder {

void price_jobs(CycleState& cycle, std::span<const JobKey> block) {
  const Table<Job> jobs = cycle.input.jobs;
  const QueuePlan* const queues = cycle.plans.queues.data();
  double* const prices = cycle.prices.data();
  std::array<JobIndex, KeyPacker::block_size> rows;
  JobIndex* rows_end = rows.data();
  const PoolState* const pools = cycle.pools.data();
  for (const JobKey key : block) {
    const JobIndex row = row_of(key);
    const QueuePlan& queue = queues[jobs[row].queue];
    if (!pools[queue.pool].can_ever_hold(jobs[row])) {
      prices[row] = no_price;
    } else if (queue.policy == nullptr) {
      prices[row] = 0;
    } else {
      *rows_end++ = row;
    }
  }
  std::array<double, KeyPacker::block_size> amounts;
  for (JobIndex* next = rows.data(); next != rows_end;) {
    Policy* const policy = queues[jobs[*next].queue].policy;
    const auto is_its = [&](JobIndex row) { return queues[jobs[row].queue].policy == policy; };
    const bool is_only = cycle.site.policies.size() == 1;
    const std::span its_rows(next, is_only ? rows_end : std::partition(next, rows_end, is_its));
    policy->price(its_rows, std::span(amounts).first(its_rows.size()));
    for (std::size_t place = 0; place < its_rows.size(); ++place) {
      prices[its_rows[place]] = amounts[place];
    }
    next += its_rows.size();
  }
}

}  // namespace runorder
