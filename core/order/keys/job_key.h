#pragma once

#include "core/model/cycle_input.h"
#include "core/model/limits.h"

namespace runorder {

// A job's whole place in the order but for fair share, as one number: the lower goes first. The
// lowest bits are its row, so no two keys tie.
__extension__ using JobKey = unsigned __int128;

// The top bit stays clear, so that any part can be shifted out.
inline constexpr int key_bits = 127;
inline constexpr int row_bits = 24;
inline constexpr int word_bits = 64;
static_assert(limits::jobs <= std::size_t{1} << row_bits);

inline constexpr std::size_t keys_per_cache_line = 64 / sizeof(JobKey);

inline JobIndex row_of(JobKey key) { return static_cast<JobIndex>(key) & ((1U << row_bits) - 1); }

// A key is, from the top: the lead, which outranks fair share; the sort keys; arrival; the row.
struct KeyLayout {
  int lead_shift = row_bits;

  JobKey without_sort_keys = ~JobKey{0};
};

}  // namespace runorder
