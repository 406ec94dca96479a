#include "hooks/slurm/daemon/job_changes.h"

#include <algorithm>
#include <array>
#include <vector>

#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/model/hold_note.h"

namespace runorder::slurm {
namespace {

std::size_t partition_count(const job_record_t& job) {
  return job.part_ptr_list != nullptr ? list_count(job.part_ptr_list) : 1;
}

void set_priorities(job_record_t& job, std::span<const std::uint32_t> priorities) {
  job.priority = std::ranges::max(priorities);
  set_partition_priorities(job, priorities);
}

bool is_splittable(const job_record_t& job) {
  return job.array_recs != nullptr && job.array_recs->task_id_bitmap != nullptr &&
         job.array_recs->task_cnt > 1 && job.array_task_id == NO_VAL;
}

void update_record(job_record_t& job, const JobUpdate& update, const Plan& plan) {
  const std::span<const std::uint32_t> priorities = plan.priorities_of(update);
  if (!priorities.empty() && job.priority != 0 && job.direct_set_prio == 0) {
    if (job.job_id != update.job_id && !update.splits_task) {
      set_priority_everywhere(job, std::ranges::max(priorities));
    } else if (priorities.size() == partition_count(job)) {
      set_priorities(job, priorities);
    }
  }
  if (update.hold.empty()) {
    let_go(job);
  } else {
    hold_back(job, update.hold, plan.holds_lapse, plan.holds_lapse);
  }
}

void update_job(job_record_t& job, const JobUpdate& update, const Plan& plan) {
  if (!is_waiting(job)) return;
  if (update.splits_task) {
    if (!is_splittable(job)) return;
    split_first_task(job);
  }
  if (job.het_job_list == nullptr) {
    update_record(job, update, plan);
  } else {
    for_each<job_record_t>(job.het_job_list,
                           [&](job_record_t& part) { update_record(part, update, plan); });
  }
}

}  // namespace

void hold_back(job_record_t& job, std::string_view why, std::int64_t lapses,
               std::int64_t latest_own_begin) {
  time_t& begin_time = job.details->begin_time;
  const std::string_view comment = view_of(job.system_comment);
  const std::optional<HoldNote> old = read_hold_note(comment);
  const std::int64_t own_begin = old && old->holds(begin_time) ? old->own_begin : begin_time;
  if (own_begin > latest_own_begin) {
    let_go(job);
    return;
  }
  replace_text(job.system_comment, with_hold_note(comment, {why, lapses, own_begin}));
  begin_time = lapses;
}

bool let_go(job_record_t& job) {
  const std::string_view comment = view_of(job.system_comment);
  const std::optional<HoldNote> note = read_hold_note(comment);
  if (!note) return false;
  if (job.details != nullptr && note->holds(job.details->begin_time)) {
    job.details->begin_time = note->own_begin;
    if (job.details->accrue_time == note->lapses) job.details->accrue_time = note->own_begin;
    // With no begin time at all, Slurm would leave this reason standing.
    if (job.state_reason == WAIT_TIME && note->own_begin <= time(nullptr)) {
      job.state_reason = WAIT_NO_REASON;
    }
  }
  replace_text(job.system_comment, without_hold_note(comment));
  return true;
}

void set_priority_everywhere(job_record_t& job, std::uint32_t priority) {
  set_priorities(job, std::vector<std::uint32_t>(partition_count(job), priority));
}

void carry_out(const Plan& plan, const std::unordered_set<std::uint32_t>& changed_jobs) {
  for (const JobUpdate& update : plan.updates) {
    if (changed_jobs.contains(update.job_id)) continue;
    if (job_record_t* job = find_job_record(update.job_id)) update_job(*job, update, plan);
  }
}

}  // namespace runorder::slurm
