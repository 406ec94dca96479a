#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "core/model/cycle_input.h"
#include "core/model/limits.h"

namespace runorder {

// These throw InputError. check_input() covers everything but single jobs.
void check_time(const char* field, Time time);
void check_usage(std::string_view share, double usage);
void check_input(const CycleInput& input, const Names& names);

// The one list of what a job's row must satisfy: calls `limit(field, value, bound)` for each value
// that must be at least 0 and below its bound.
template <typename Limit>
[[gnu::always_inline]] inline void for_each_limit(const Job& job, std::uint32_t queue_count,
                                                  std::uint32_t name_count, Limit limit) {
  constexpr auto bits = [](int count) { return std::int64_t{1} << count; };
  limit("submit_time", job.submit_time, bits(limits::time_bits));
  limit("eligible_time", job.eligible_time, bits(limits::time_bits));
  limit("walltime_seconds", job.walltime_seconds, bits(limits::walltime_bits));
  limit("cput_seconds", job.cput_seconds, bits(limits::cput_bits));
  limit("mem_kb", job.mem_kb, bits(limits::mem_kb_bits));
  limit("ncpus", job.ncpus, bits(limits::count_bits));
  limit("ngpus", job.ngpus, bits(limits::count_bits));
  limit("submit_rank", job.submit_rank, bits(limits::submit_rank_bits));
  limit("queue", job.queue, queue_count);
  limit("user", job.user, name_count);
  limit("group", job.group, name_count);
  limit("account", job.account, name_count);
  limit("share", job.share, name_count);
  if (job.state == JobState::queued) {
    return;
  }
  limit("state", static_cast<std::uint32_t>(job.state), static_cast<int>(JobState::blocked) + 1);
  if (job.state == JobState::running || job.state == JobState::finished) {
    limit("start_time", job.start_time, bits(limits::time_bits));
  }
  if (job.state == JobState::finished) {
    limit("end_time", job.end_time, bits(limits::time_bits));
  }
}

constexpr bool out_of_range(std::int64_t value, std::int64_t bound) {
  return static_cast<std::uint64_t>(value) >= static_cast<std::uint64_t>(bound);
}

inline bool has_bad_charge(const Job& job) {
  return (job.flags & Job::has_charge) != 0 && !(job.charge >= 0 && job.charge <= limits::charge);
}

[[gnu::always_inline]] inline bool is_malformed(const Job& job, std::uint32_t queue_count,
                                                std::uint32_t name_count) {
  bool bad = false;
  for_each_limit(job, queue_count, name_count,
                 [&](const char*, std::int64_t value, std::int64_t bound) {
                   bad = bad || out_of_range(value, bound);
                 });
  return bad || has_bad_charge(job);
}

// Names the first bad value of a malformed job.
std::string job_fault(const Job& job, std::uint32_t queue_count, std::uint32_t name_count);

}  // namespace runorder
