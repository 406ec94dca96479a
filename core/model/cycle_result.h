#pragma once

#include <cstdint>
#include <span>

#include "core/model/cycle_input.h"
#include "core/model/reason.h"

// Numbers and layouts here are those of the public header, which documents them.
namespace runorder {

enum class Mode : std::uint8_t { starts, full, rank };

enum class Outcome : std::uint8_t { started, no_place, rejected, blocked };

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
