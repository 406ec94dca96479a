#pragma once

#include <algorithm>
#include <cstdint>

#include "core/model/cycle_input.h"
#include "core/model/limits.h"

// What the rules derive from a job's row.
namespace runorder {

// A job without a walltime is planned to last five years, as in OpenPBS.
inline constexpr Seconds endless_seconds = seconds_per_day * 365 * 5;

inline Seconds planned_seconds(const Job& job) {
  return job.walltime_seconds > 0 ? job.walltime_seconds : endless_seconds;
}

// A running job that has outrun its walltime is expected to end at any moment.
inline Seconds remaining_seconds(const Job& job, Time now) {
  return std::max<Seconds>(std::min(job.start_time, now) + planned_seconds(job) - now, 1);
}

inline Time eligible_since(const Job& job) { return std::max(job.eligible_time, job.submit_time); }

inline double default_charge(const Job& job) {
  return (job.flags & Job::has_charge) != 0 ? job.charge : job.ncpus;
}

// Fetches the part of a row that the walk reads.
inline void prefetch(const Job& job) {
  __builtin_prefetch(&job.walltime_seconds);
  __builtin_prefetch(&job.queue);
}

inline constexpr int arrival_bits = limits::time_bits + limits::submit_rank_bits;

// Orders jobs by a time of theirs, and within a second by their rank.
inline std::uint64_t arrival(Time time, const Job& job) {
  return static_cast<std::uint64_t>(time) << limits::submit_rank_bits | job.submit_rank;
}

}  // namespace runorder
