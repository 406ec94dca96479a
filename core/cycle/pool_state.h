#pragma once

#include <vector>

#include "core/backfill/timeline.h"
#include "core/config/config.h"
#include "core/model/resources.h"

namespace runorder {

// A pool in the course of one cycle. A resource that is not limited or not counted has a total of
// 0, and every job needs 0 of it.
struct PoolState {
  struct Level {
    std::uint32_t position;  // in the order, of the start that left it
    Resources free;
  };

  void reset(const Pool& pool, CountedResources resources);

  Resources needs_of(const Job& job) const {
    return {job.ncpus & counted.ncpus, job.mem_kb & counted.mem_kb, job.ngpus & counted.ngpus};
  }
  bool can_ever_hold(const Job& job) const {
    const Resources needed = needs_of(job);
    return needed.ncpus <= total.ncpus && needed.mem_kb <= total.mem_kb &&
           needed.ngpus <= total.ngpus;
  }
  // What was free when the job at that position was tried.
  const Resources& free_before(std::uint32_t position) const;

  Resources counted;  // all bits set, or none
  Resources total;
  Resources free;
  JobIndex blocker = no_job;  // the job at which a strict order stopped it
  std::int64_t least_cpus = INT32_MAX;
  bool has_candidates = false;
  bool is_done = false;  // no job of it needs a turn any more

  bool backfills = false;
  bool shares_depth = false;  // some queue with jobs has no depth of its own
  int shared_top_jobs = 0;    // of the queues without a depth of their own
  int overdue_top_jobs = 0;
  int open_top_slots = 0;  // over all its queues with jobs
  bool has_timeline = false;
  Timeline timeline;
  std::vector<JobIndex> running;

  Resources free_at_first;
  std::vector<Level> levels;
};

}  // namespace runorder
