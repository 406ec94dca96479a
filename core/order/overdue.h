#pragma once

#include <span>
#include <vector>

#include "core/config/config.h"
#include "core/containers/index_map.h"
#include "core/order/job_runs.h"

namespace runorder {

// Chooses which of the jobs that have waited too long go first, and in which order.
class Overdue {
 public:
  void begin(const CycleInput& input);
  void note_running(const Job& job);
  void note_overdue(const Job& job, std::uint32_t staged_position);
  // In their order. A key's lowest bits are the job's place among the staged keys.
  std::span<const JobKey> choose(std::span<const JobKey> staged, const Rules& rules);

 private:
  struct Owner {
    std::uint32_t pool = 0;
    std::int64_t held_cpus = 0;
  };

  RunId owner_of(const Job& job);

  const CycleInput* input_ = nullptr;
  IndexMap by_pool_and_name_;
  std::vector<Owner> owners_;
  std::vector<std::int64_t> busy_cpus_;  // by pool
  JobRuns oldest_first_;                 // a run for each owner
  std::vector<JobKey> promotions_;
};

}  // namespace runorder
