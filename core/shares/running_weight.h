#pragma once

#include <algorithm>

#include "core/model/time.h"

namespace runorder {

// How much of a running job's charge counts as its share's usage, beside the history: 1 with no
// decay. Otherwise the time that the job has left counts as the past does, mirrored, so that a long
// job is paid for when it starts and not only as it runs.
inline double running_weight(Seconds remaining, Seconds window) {
  if (window == 0) {
    return 1;
  }
  const double beyond = 1 - static_cast<double>(std::min(remaining, window)) / window;
  const double mirrored = 1 - beyond * beyond;
  constexpr double present_seconds = 600;
  const double present = present_seconds / (present_seconds + static_cast<double>(window));
  return present + (1 - present) * mirrored;
}

}  // namespace runorder
