#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace runorder::pbs {

// `qstat -F json` prints 15 digits, and the scheduler compares ranks as doubles.
inline constexpr std::int64_t max_rank = 999'999'999'999'999;

// Ranks for a window of jobs, given the ones that they have: positive and falling. Each rewritten
// job costs the server a database write, so as many as possible keep theirs. `outside` has the
// ranks of all other jobs, of which any that reach the window's lowest must be rewritten too.
std::vector<std::int64_t> assign_ranks(std::span<const std::int64_t> window,
                                       std::span<const std::int64_t> outside);

}  // namespace runorder::pbs
