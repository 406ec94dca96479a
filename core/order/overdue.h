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
  void note_overdue(std::uint32_t staged_position) { overdue_.push_back(staged_position); }
  // Their places among the staged keys, in their order.
  std::span<const std::uint32_t> choose(std::span<const JobKey> staged, const Rules& rules);

 private:
  struct Owner {
    std::uint32_t pool = 0;
    std::int64_t held_cpus = 0;
    std::uint64_t last_id = 0;  // of the overdue row that was filed last
    std::uint64_t last_arrival = UINT64_MAX;
  };

  RunId owner_of(const Job& job);
  void file_by_owner(std::span<const JobKey> staged);
  void promote_oldest(RunId owner, const Rules& rules);

  const CycleInput* input_ = nullptr;
  IndexMap by_pool_and_name_;
  std::vector<Owner> owners_;
  std::vector<std::int64_t> busy_cpus_;  // by pool
  std::vector<std::uint32_t> overdue_;
  JobRuns oldest_first_;  // a run for each owner
  std::vector<JobKey> promotions_;
};

}  // namespace runorder
