#pragma once

#include <cctz/time_zone.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/calendar/prime_schedule.h"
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

class WallClockPeriods;

// Prime time and dedicated time in one time zone. By default it is always prime time, in UTC.
class Calendar {
 public:
  Calendar() = default;
  // The windows may come in any order; those that overlap are merged.
  Calendar(cctz::time_zone zone, const PrimeSchedule& schedule, std::vector<Window> dedicated);

  PeriodSpan period_at(Time time) const;
  // Sorted by start and by end; they may touch but do not overlap.
  std::span<const Window> dedicated_windows() const;
  // For messages: "2027-01-04 17:30 CET", with seconds only if they are not 0.
  std::string format(Time time) const;
  // False if the schedule has only the other period.
  bool has(Period period) const;

 private:
  Seconds utc_offset(Time time) const;
  Time offset_change_between(Time before, Time after) const;

  cctz::time_zone zone_;
  Period only_period_ = Period::prime;               // unless ...
  std::shared_ptr<const WallClockPeriods> periods_;  // ... this is set
  std::vector<Window> dedicated_;
};

}  // namespace runorder
