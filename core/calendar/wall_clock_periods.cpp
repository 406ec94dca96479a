#include "core/calendar/wall_clock_periods.h"

#include <algorithm>
#include <chrono>

namespace runorder {
namespace {

constexpr std::int64_t days_per_400_years = 146'097;  // after which the calendar repeats
constexpr int weekday_of_day_zero = 3;                // a Thursday
constexpr int a_common_year = 2001;
constexpr int a_leap_year = 2004;

constexpr std::int64_t floor_mod(std::int64_t number, std::int64_t divisor) {
  const std::int64_t rest = number % divisor;
  return rest < 0 ? rest + divisor : rest;
}

struct ClockFace {
  std::int64_t day;
  int minute;
};

ClockFace face_of(WallClockPeriods::Reading reading) {
  const Seconds second = floor_mod(reading, seconds_per_day);
  return {(reading - second) / seconds_per_day, static_cast<int>(second / 60)};
}

std::array<std::int16_t, last_day_of_year> holiday_distances(const Holidays& holidays, int year) {
  std::array<std::int16_t, last_day_of_year> distances{};
  std::int16_t distance = 0;
  for (cctz::civil_day day(year, 12, 31); day.year() == year; --day) {
    const int number = cctz::get_yearday(day);
    const bool is_holiday = holidays.days_of_year.contains(number) ||
                            holidays.every_year.contains({day.month(), day.day()});
    distance = static_cast<std::int16_t>(is_holiday ? 0 : distance + 1);
    distances.at(number - 1) = distance;
  }
  return distances;
}

// The first minute from `from` on that is not in `period`, or minutes_per_day.
int first_minute_outside(Period period, DayHours hours, int from) {
  const bool prime = period == Period::prime;
  if (hours.is_prime(from) != prime) {
    return from;
  }
  const int boundary = prime ? hours.non_prime_start : hours.prime_start;
  return boundary > from && hours.is_prime(boundary) != prime ? boundary : minutes_per_day;
}

}  // namespace

WallClockPeriods::WallClockPeriods(const PrimeSchedule& schedule)
    : week_(schedule.week),
      common_year_(holiday_distances(schedule.holidays, a_common_year)),
      leap_year_(holiday_distances(schedule.holidays, a_leap_year)),
      has_yearly_holidays_(std::ranges::count(leap_year_, 0) > 0),
      prime_all_week_(std::ranges::count(week_, DayHours::all()) == std::ssize(week_)) {
  for (const cctz::civil_day date : schedule.holidays.dates) {
    dated_holidays_.push_back(date - cctz::civil_day());
  }
  const bool only_holidays =
      std::ranges::max(common_year_) == 0 && std::ranges::max(leap_year_) == 0;
  if (only_holidays || std::ranges::none_of(week_, &DayHours::has_prime_time)) {
    only_period_ = Period::non_prime;
  } else if (prime_all_week_ && !has_yearly_holidays_ && dated_holidays_.empty()) {
    only_period_ = Period::prime;
  }
}

// The next holiday, or a New Year's Day before it, or `never`. `from` only if it is a holiday.
WallClockPeriods::Day WallClockPeriods::next_possible_holiday(Day from) const {
  const auto dated = std::ranges::lower_bound(dated_holidays_, from);
  const Day next_dated = dated == dated_holidays_.end() ? never : *dated;
  if (!has_yearly_holidays_) {
    return next_dated;
  }
  namespace chrono = std::chrono;
  const chrono::sys_days date{chrono::days{floor_mod(from, days_per_400_years)}};
  const chrono::year year = chrono::year_month_day{date}.year();
  const auto index = (date - chrono::sys_days{year / chrono::January / 1}).count();
  return std::min(next_dated, from + (year.is_leap() ? leap_year_ : common_year_)[index]);
}

DayHours WallClockPeriods::hours_on(Day day) const {
  const DayHours usual = week_[floor_mod(day + weekday_of_day_zero, std::ssize(week_))];
  return usual.has_prime_time() && next_possible_holiday(day) != day ? usual : DayHours::none();
}

Period WallClockPeriods::period_at(Reading reading) const {
  const auto [day, minute] = face_of(reading);
  return hours_on(day).is_prime(minute) ? Period::prime : Period::non_prime;
}

// This ends because each day of the year falls on each weekday sooner or later.
WallClockPeriods::Reading WallClockPeriods::end_of(Period period, Reading reading) const {
  const bool ends_only_on_holidays = prime_all_week_ && period == Period::prime;
  auto [day, from] = face_of(reading);
  while (day != never) {
    const int minute = first_minute_outside(period, hours_on(day), from);
    if (minute < minutes_per_day) {
      return day * seconds_per_day + Seconds{minute} * 60;
    }
    day = ends_only_on_holidays ? next_possible_holiday(day + 1) : day + 1;
    from = 0;
  }
  return never;
}

}  // namespace runorder
