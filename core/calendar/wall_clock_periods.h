#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/calendar/prime_schedule.h"
#include "core/model/time.h"

namespace runorder {

// A schedule made quick to ask. It knows no time zone: a reading of the wall clock is counted in
// seconds from 1970-01-01 00:00 on that clock.
class WallClockPeriods {
 public:
  using Reading = std::int64_t;

  explicit WallClockPeriods(const PrimeSchedule& schedule);

  // Set if the other period never comes.
  std::optional<Period> only_period() const { return only_period_; }
  Period period_at(Reading reading) const;
  // The first later reading that is not in `period`, or `never`. Not with an only period.
  Reading end_of(Period period, Reading reading) const;

 private:
  using Day = std::int64_t;
  // For each day of a year: the days until the next yearly holiday, or else until the year's end.
  using HolidayDistances = std::array<std::int16_t, last_day_of_year>;

  DayHours hours_on(Day day) const;
  Day next_possible_holiday(Day from) const;

  WeekHours week_;
  std::vector<Day> dated_holidays_;  // sorted
  HolidayDistances common_year_{};
  HolidayDistances leap_year_{};
  bool has_yearly_holidays_ = false;
  bool prime_all_week_ = false;
  std::optional<Period> only_period_;
};

}  // namespace runorder
