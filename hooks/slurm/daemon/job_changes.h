#pragma once

// Everything that we write into a job record. All of it needs the job write lock.

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_set>

#include "hooks/slurm/daemon/slurm_api.h"
#include "hooks/slurm/model/plan.h"

namespace runorder::slurm {

// A requeued job is pending already while its last run is still being cleaned up.
inline bool is_waiting(const job_record_t& job) {
  return IS_JOB_PENDING((&job)) && !IS_JOB_COMPLETING((&job)) && !IS_JOB_REVOKED((&job)) &&
         job.details != nullptr;
}

// Does nothing to a job whose own begin time is later than `latest_own_begin`.
void hold_back(job_record_t& job, std::string_view why, std::int64_t lapses,
               std::int64_t latest_own_begin);

// Restores the job's own begin time and comment. False if there was nothing to restore.
bool let_go(job_record_t& job);

// Gives the job this priority in all of its partitions.
void set_priority_everywhere(job_record_t& job, std::uint32_t priority);

// Skips the jobs that have changed since the plan's image was taken.
void carry_out(const Plan& plan, const std::unordered_set<std::uint32_t>& changed_jobs);

}  // namespace runorder::slurm
