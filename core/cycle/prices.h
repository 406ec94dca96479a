#pragma once

#include "core/cycle/cycle_state.h"

namespace runorder {

// A job that is larger than its pool is never charged.
inline constexpr double no_price = -1;

// Fills in cycle.prices for a block of jobs, while their rows are in the cache. A ranking charges
// them all, in an order in which reading their rows would be slow.
void price_jobs(CycleState& cycle, std::span<const JobKey> block);

}  // namespace runorder
