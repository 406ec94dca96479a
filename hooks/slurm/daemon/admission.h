#pragma once

#include <runorder.h>

#include <atomic>
#include <cstdint>
#include <unordered_set>

#include "hooks/slurm/daemon/slurm_api.h"

namespace runorder::slurm {

// What happens to a new or changed job until the next pass. The job write lock guards all of it.
class Admission {
 public:
  // The job's priority. While the rules may hold jobs back, this one is held back too.
  std::uint32_t admit(job_record_t& job);

  void set_rules(const runorder_rules& rules, std::int64_t hold_seconds,
                 std::int64_t notice_seconds);

  // Starts collecting the jobs about which the coming pass will know only old facts.
  void begin_pass() { changed_jobs_.clear(); }
  const std::unordered_set<std::uint32_t>& changed_jobs() const { return changed_jobs_; }

  // Needs no lock.
  std::uint32_t admitted_count() const { return admitted_count_; }

 private:
  runorder_rules rules_{.strict_ordering = RUNORDER_UNSET};
  std::int64_t hold_seconds_ = 0;
  std::int64_t notice_seconds_ = 0;
  std::unordered_set<std::uint32_t> changed_jobs_;
  std::atomic<std::uint32_t> admitted_count_ = 0;
};

// The same, with no rules in force.
std::uint32_t priority_until_ranked(job_record_t& job, std::uint32_t unranked);

}  // namespace runorder::slurm
