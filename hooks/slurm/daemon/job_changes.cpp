#include "hooks/slurm/daemon/job_changes.h"

#include <algorithm>
#include <vector>

#include "hooks/slurm/daemon/prefetch.h"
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

[[gnu::always_inline]] inline void prefetch_for_update(const JobUpdate& update) {
  const auto* job = static_cast<const job_record_t*>(update.address);
  prefetch(&job->job_id, &job->job_state, &job->details, &job->direct_set_prio, &job->het_job_list,
           &job->part_ptr_list, &job->priority);
  if (update.writes_hold) prefetch(&job->system_comment);
}

[[gnu::always_inline]] inline void prefetch_hold(const JobUpdate& update) {
  const job_record_t* job = update.writes_hold ? find_job_record(update.job_id) : nullptr;
  if (job == nullptr || job->details == nullptr) return;
  prefetch(&job->details->begin_time);
  if (job->system_comment != nullptr) prefetch(job->system_comment, job->system_comment + 64);
}

// Slurm copies the begin time to the time from which a job ages, and must not keep ours there.
void replace_begin_time(JobDetails& details, std::int64_t own_begin, std::int64_t begin_time) {
  if (details.accrue_time == details.begin_time) details.accrue_time = own_begin;
  details.begin_time = begin_time;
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
  if (!update.writes_hold) return;
  if (update.hold.empty()) {
    let_go(job);
  } else {
    hold_back(job, update.hold, update.hold_lapses, update.hold_lapses);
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
  const std::int64_t begin_time = job.details->begin_time;
  const std::string_view comment = view_of(job.system_comment);
  const std::optional<HoldNote> old = read_hold_note(comment);
  const bool is_held = old && old->holds(begin_time);
  std::int64_t own_begin = is_held ? old->own_begin : begin_time;
  // Slurm notes when a job becomes eligible, but not while we hold it back.
  if (own_begin == 0 && job.details->dependency == nullptr) own_begin = time(nullptr);
  if (own_begin > latest_own_begin) {
    let_go(job);
    return;
  }
  replace_begin_time(*job.details, own_begin, lapses);
  if (!is_held || old->why != why || old->own_begin != own_begin ||
      !renew_in_place(job.system_comment, *old, lapses)) {
    replace_text(job.system_comment, with_hold_note(comment, {why, lapses, own_begin}));
  }
}

bool let_go(job_record_t& job) {
  const std::string_view comment = view_of(job.system_comment);
  const std::optional<HoldNote> note = read_hold_note(comment);
  if (!note) return false;
  if (job.details != nullptr && note->holds(job.details->begin_time)) {
    replace_begin_time(*job.details, note->own_begin, note->own_begin);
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
  in_stages(
      std::span(plan.updates), [](const JobUpdate& update) { prefetch_for_update(update); },
      [](const JobUpdate& update) { prefetch_hold(update); },
      [&](const JobUpdate& update) {
        if (changed_jobs.contains(update.job_id)) return;
        if (job_record_t* job = find_job_record(update.job_id)) update_job(*job, update, plan);
      });
}

}  // namespace runorder::slurm
