#include "hooks/slurm/daemon/admission.h"

#include "hooks/slurm/daemon/job_changes.h"
#include "hooks/slurm/model/bands.h"

namespace runorder::slurm {

std::uint32_t priority_until_ranked(job_record_t& job, std::uint32_t unranked) {
  if (job.direct_set_prio != 0 && job.priority != 0) return job.priority;
  const bool keeps = is_in_a_band(job.priority);
  const std::uint32_t priority = keeps ? job.priority : unranked;
  // A hold zeroes the priority in each partition, and a zero left there would hold the job again.
  if (!keeps || partition_priority(job, 0) == 0) set_priority_everywhere(job, priority);
  return priority;
}

std::uint32_t Admission::admit(job_record_t& job) {
  const bool is_new = job.priority == NO_VAL;
  const std::uint32_t priority = priority_until_ranked(job, unranked_priority(rules_));
  ++admitted_count_;
  if (!is_waiting(job)) return priority;
  if (!is_new) changed_jobs_.insert(job.het_job_id != 0 ? job.het_job_id : job.job_id);

  const bool is_promoted = job.direct_set_prio != 0 && is_a_promotion(priority, rules_);
  if (rules_.may_hold_back != 0 && !is_promoted && job.resv_name == nullptr) {
    const std::int64_t now = time(nullptr);
    hold_back(job, "not_reached", now + hold_seconds_, now + notice_seconds_);
  }
  return priority;
}

void Admission::set_rules(const runorder_rules& rules, std::int64_t hold_seconds,
                          std::int64_t notice_seconds) {
  rules_ = rules;
  hold_seconds_ = hold_seconds;
  notice_seconds_ = notice_seconds;
}

}  // namespace runorder::slurm
