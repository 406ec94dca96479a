#pragma once

#include <algorithm>

#include "core/model/time.h"

namespace runorder {

// How much of a running job's charge counts as its share's usage, beside the history: 1 with no
// decay. The history is a mean over half the window, so this charges up to an hour in advance.
//
// That is enough to split a cycle by weight. More would drown the history, which alone repays what
// backfill gave out of turn. Only a fifth depends on the time that the job has left, weighted like
// the past but mirrored: users overestimate their walltimes, and some far more than others.
inline double running_weight(Seconds remaining, Seconds window) {
  if (window == 0) {
    return 1;
  }
  constexpr double advance_seconds = 3600;
  constexpr double by_time_left = 0.2;
  const auto length = static_cast<double>(window);
  const double beyond = 1 - static_cast<double>(std::min(remaining, window)) / length;
  return std::min(1.0, 2 * advance_seconds / length) * (1 - by_time_left * beyond * beyond);
}

}  // namespace runorder
