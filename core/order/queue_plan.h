#pragma once

#include <vector>

#include "core/config/config.h"
#include "core/model/cycle_result.h"
#include "core/shares/policy.h"

namespace runorder {

// A queue under the rules of one cycle. A lane is what takes turns: a queue, or several as one.
// A contest is the jobs of one lane that one policy, or none, ranks.
struct QueuePlan {
  Policy* policy = nullptr;
  std::uint32_t contest = 0;
  std::int32_t least_cpus = INT32_MAX;  // of its jobs to consider
  Reason closed = Reason::none;
  bool screens_jobs = false;  // some of its queued jobs may have to be left out

  Name name = no_name;
  std::uint32_t lane = 0;
  std::uint32_t pool = 0;
  std::uint32_t express_rank = 0;  // lower goes first
  QueueHours hours;
  const std::vector<Policy*>* charged_policies = nullptr;

  Seconds longest_in_period = never;  // of a job that starts now
  Seconds longest_by_dedicated_time = never;
  std::int64_t reserve_cpus = 0;
  int own_depth = Queue::unset_depth;
  int top_jobs = 0;

  JobIndex blocker = no_job;  // the job at which a strict order stopped it
};

struct Lane {
  std::uint32_t tier = 0;  // lanes of a tier take turns; a tier is served before the next
  std::uint64_t turn = 0;  // the tier starts after its lane with the highest, if that is not 0
};

struct QueuePlans {
  std::vector<QueuePlan> queues;
  std::vector<Lane> lanes;  // in the order served
  std::uint32_t contest_count = 0;
  std::uint32_t last_express_rank = 0;
  bool has_policies = false;
};

}  // namespace runorder
