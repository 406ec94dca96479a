#include "core/calendar/calendar.h"

#include <algorithm>

#include "core/calendar/wall_clock_periods.h"

namespace runorder {
namespace {

// Far beyond any time that a cycle can reach, and far from overflow.
constexpr Time farthest = Time{1} << 55;
// More than any zone has ever moved its clocks at once.
constexpr Seconds longest_jump = 2 * seconds_per_day;
// Daylight saving can skip all that there is of a period, year after year. In this many years each
// date has fallen on each weekday, so the search may give up.
constexpr int most_skips = 100;

cctz::time_point<cctz::seconds> instant(Time time) {
  return cctz::time_point<cctz::seconds>(cctz::seconds(std::clamp(time, -farthest, farthest)));
}

std::vector<Window> merged(std::vector<Window> windows) {
  std::ranges::sort(windows, {}, &Window::start);
  std::vector<Window> result;
  for (const Window& window : windows) {
    if (!result.empty() && window.start < result.back().end) {
      result.back().end = std::max(result.back().end, window.end);
    } else {
      result.push_back(window);
    }
  }
  return result;
}

}  // namespace

Calendar::Calendar(cctz::time_zone zone, const PrimeSchedule& schedule,
                   std::vector<Window> dedicated)
    : zone_(zone),
      periods_(std::make_shared<WallClockPeriods>(schedule)),
      dedicated_(merged(std::move(dedicated))) {
  if (const auto only = periods_->only_period()) {
    only_period_ = *only;
    periods_.reset();
  }
}

bool Calendar::has(Period period) const { return periods_ != nullptr || period == only_period_; }

Seconds Calendar::utc_offset(Time time) const { return zone_.lookup(instant(time)).offset; }

// By bisection, since cctz lists transitions for 400 years only.
Time Calendar::offset_change_between(Time before, Time after) const {
  const Seconds offset = utc_offset(before);
  while (after - before > 1) {
    const Time middle = before + (after - before) / 2;
    (utc_offset(middle) == offset ? before : after) = middle;
  }
  return after;
}

// Walks toward the end that the wall clock suggests, and looks again wherever that clock jumps.
// OpenPBS only estimates the end; see the test Calendar.MatchesOpenPbsRecordings.
PeriodSpan Calendar::period_at(Time time) const {
  if (periods_ == nullptr || time > farthest || time < -farthest) {
    return {only_period_, never};
  }
  Seconds offset = utc_offset(time);
  const Period period = periods_->period_at(time + offset);
  WallClockPeriods::Reading end = periods_->end_of(period, time + offset);
  Time since = time;  // the clock has shown no other period since then
  for (int skips = 0; skips < most_skips;) {
    const Seconds left = end == never ? never : end - offset - time;
    if (left == 0) {
      return {period, time};
    }
    if (time - since >= longest_jump && left > 2 * longest_jump) {
      // No jump of the clock in this stretch can reach either end of the period.
      if (end == never) {
        break;
      }
      time += left - longest_jump;
      offset = utc_offset(time);
      continue;
    }
    const Time next = time + std::min(left, longest_jump);
    if (utc_offset(next) == offset) {
      time = next;
      continue;
    }
    since = time = offset_change_between(time, next);
    offset = utc_offset(time);
    if (periods_->period_at(time + offset) != period) {
      return {period, time};
    }
    end = periods_->end_of(period, time + offset);
    ++skips;
  }
  return {period, never};
}

std::span<const Window> Calendar::dedicated_windows() const { return dedicated_; }

std::string Calendar::format(Time time) const {
  if (time == never) {
    return "never";
  }
  const bool has_seconds = zone_.lookup(instant(time)).cs.second() != 0;
  return cctz::format(has_seconds ? "%Y-%m-%d %H:%M:%S %Z" : "%Y-%m-%d %H:%M %Z", instant(time),
                      zone_);
}

}  // namespace runorder
