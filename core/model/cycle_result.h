#pragma once

#include <cstdint>
#include <span>

#include "core/model/cycle_input.h"

// Numbers and layouts here are those of the public header, which documents them.
namespace runorder {

enum class Mode : std::uint8_t { starts, full, rank };

enum class Outcome : std::uint8_t { started, no_place, rejected, blocked };

enum class Reason : std::uint8_t {
  none,
  started,
  not_reached,
  malformed,
  held,
  blocked_by_host,
  queue_stopped,
  prime_only,
  non_prime_only,
  dedicated_only,
  dedicated_time,
  no_shares,
  set_aside,
  never_fits,
  needs_cpus,
  needs_memory,
  needs_gpus,
  reserve,
  crosses_period,
  crosses_dedicated,
  delays_top_job,
  strict_order,
  rejected,
  no_place,
  check_limit,
  started_elsewhere,
};

inline constexpr std::size_t reason_count = static_cast<std::size_t>(Reason::started_elsewhere) + 1;

// The stable name of a reason; "unknown" for any other number.
const char* reason_code(std::uint32_t reason);

struct TopJob {
  Time start_time = 0;
  JobIndex job = no_job;
  std::uint32_t reserved = 0;
};

struct CycleResult {
  Period period = Period::prime;
  Time period_end = never;
  Time next_change = never;
  std::span<const JobIndex> order;
  std::span<const JobIndex> started;
  std::span<const TopJob> top_jobs;
  std::span<const Reason> reasons;
  std::span<const std::uint8_t> hold_back;
  std::uint32_t malformed_count = 0;
  JobIndex first_malformed = no_job;
  std::uint32_t formula_failures = 0;  // jobs whose formula had no value, and counted as 0
  JobIndex first_formula_failure = no_job;
  Seconds clock_behind_seconds = 0;  // how far `now` is behind what was already charged
};

}  // namespace runorder
