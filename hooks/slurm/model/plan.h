#pragma once

#include <runorder.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "hooks/slurm/model/front.h"
#include "hooks/slurm/model/job_table.h"
#include "hooks/slurm/model/row_verdicts.h"

namespace runorder::slurm {

struct JobUpdate {
  std::uint32_t job_id = 0;
  std::uint32_t job = 0;  // among the image's waiting jobs
  std::uint32_t first_priority = 0;
  std::uint32_t priority_count = 0;  // one per partition, or none to leave the priority alone
  bool splits_task = false;          // it is for the array's next task, to be split off first
  bool writes_hold = true;           // false if the hold, or its absence, stays as it is
  const void* address = nullptr;     // as WaitingJob::address
  std::string_view hold;             // why the job is held back; empty if it is not
  std::int64_t hold_lapses = 0;
};

// The changes that make Slurm's queue agree with a ranking.
struct Plan {
  std::span<const std::uint32_t> priorities_of(const JobUpdate& update) const {
    return {priorities.data() + update.first_priority, update.priority_count};
  }

  std::vector<JobUpdate> updates;
  std::vector<std::uint32_t> priorities;
  Front front;
  std::vector<bool> is_far_back;            // per waiting job
  std::int64_t next_pass = RUNORDER_NEVER;  // needed by then even if nothing changes
  bool frees_a_start = false;               // it lets go of a job that can start now
  std::uint32_t deepest_start = 0;          // the last place of such a job in its pool
  bool reorders_or_holds = false;           // some update does more than renew a hold
};

struct PlanSettings {
  const runorder_rules& rules;
  const char* (*reason_code)(std::uint32_t reason);
  std::int64_t hold_seconds;    // how long a hold near the front lasts unless it is renewed
  std::int64_t notice_seconds;  // how long before its own begin time a job must be held back
};

void make_plan(const JobTable& table, std::span<const RowVerdict> verdicts,
               const PlanSettings& settings, Plan& plan);

// Makes the image what Slurm will show once the plan is carried out, but for split tasks.
void apply_to_image(const Plan& plan, QueueImage& image);

std::uint64_t hash_of_hold(std::string_view why);

}  // namespace runorder::slurm
