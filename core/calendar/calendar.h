#pragma once

#include <cctz/time_zone.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/time.h"

namespace runorder {

struct PeriodSpan {
  Period period = Period::prime;
  Time end = never;  // the first second of the other period
};

struct Window {
  Time start = 0;
  Time end = 0;  // after start; not part of the window
};

// Prime time and dedicated time in one time zone. By default it is always prime time, in UTC.
class Calendar {
 public:
  PeriodSpan period_at(Time time) const;
  // Sorted by start and by end; they may touch but do not overlap.
  std::span<const Window> dedicated_windows() const;
  // For messages: "2027-01-04 17:30 CET", with seconds only if they are not 0.
  std::string format(Time time) const;
};

}  // namespace runorder
