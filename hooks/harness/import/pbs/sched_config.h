#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "core/model/time.h"
#include "hooks/harness/import/pbs/source_file.h"

namespace runorder::harness::pbs_import {

struct JobSortKey {
  std::string variable;   // as the configuration spells it
  std::string direction;  // "high" or "low"
};

// What a sched_config comes to. Members have PBS's names and defaults.
struct SchedConfig {
  PerPeriod<bool> round_robin;
  PerPeriod<bool> by_queue;
  PerPeriod<bool> strict_ordering;
  PerPeriod<bool> strict_fifo;
  PerPeriod<bool> fair_share;
  PerPeriod<bool> backfill{true, true};
  PerPeriod<bool> backfill_prime;
  PerPeriod<bool> preemptive_sched;
  PerPeriod<Seconds> prime_spill;
  PerPeriod<std::vector<JobSortKey>> job_sort_key;
  bool prime_exempt_anytime_queues = false;
  std::string primetime_prefix;
  std::string nonprimetime_prefix;
  std::string dedicated_prefix;
  std::set<std::string> resources;  // empty: all
  std::int64_t max_job_check = 0;   // 0: no limit

  std::string share_by = "user";  // fairshare_entity, as the configuration spells it
  std::string fairshare_usage_res = "cput";
  Seconds fairshare_decay_time = seconds_per_day;
  float fairshare_decay_factor = 0.5;
  std::int64_t unknown_shares = 0;
  bool fairshare_enforce_no_shares = true;

  std::vector<std::string> without_bearing;  // "name: value" of settings that do not affect order
};

// Notes each line that PBS drops or misreads. Throws if the file is another scheduler's.
SchedConfig read_sched_config(const SourceFile& file);

}  // namespace runorder::harness::pbs_import
