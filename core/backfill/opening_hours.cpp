#include "core/backfill/opening_hours.h"

#include <algorithm>

namespace runorder {

PeriodSpan OpeningHours::begin(Time now) {
  if (now < known_from_ || now >= known_.front().end) {
    known_from_ = never;
    known_.assign(1, config_.calendar.period_at(now));
    known_from_ = now;
  }
  return known_.front();
}

PeriodSpan OpeningHours::period_at(Time time) {
  // A start that is planned years ahead is not worth remembering every period on the way.
  constexpr Seconds remembered_seconds = seconds_per_day * 400;
  if (time >= known_.back().end && time - known_from_ > remembered_seconds) {
    return config_.calendar.period_at(time);
  }
  while (time >= known_.back().end) {
    known_.push_back(config_.calendar.period_at(known_.back().end));
  }
  return *std::ranges::upper_bound(known_, time, {}, &PeriodSpan::end);
}

const Window* OpeningHours::window_from(Time time) const {
  const auto windows = config_.calendar.dedicated_windows();
  const auto window = std::ranges::upper_bound(windows, time, {}, &Window::end);
  return window == windows.end() ? nullptr : &*window;
}

Time OpeningHours::last_window_end() const {
  const auto windows = config_.calendar.dedicated_windows();
  return windows.empty() ? 0 : windows.back().end;
}

OpeningHours::Terms OpeningHours::terms_at(Time time, QueueHours hours) {
  const auto [period, period_end] = period_at(time);
  Terms terms{.period_change = period_end};

  const Window* const window = window_from(time);
  const bool is_dedicated = window != nullptr && window->start <= time;
  if (window != nullptr) {
    terms.dedicated_deadline = terms.dedicated_change = is_dedicated ? window->end : window->start;
  }

  const Rules& rules = config_.rules[period];
  const bool is_exempt =
      rules.prime_exempt_anytime_queues && !hours.prime_only && !hours.non_prime_only;
  if (rules.backfill_prime && !is_exempt && period_end != never) {
    terms.period_deadline = period_end + config_.rules[other(period)].prime_spill_seconds;
  }

  if (hours.dedicated != is_dedicated) {
    terms.closed = is_dedicated ? Reason::dedicated_time : Reason::dedicated_only;
  } else if (hours.prime_only && period != Period::prime) {
    terms.closed = Reason::prime_only;
  } else if (hours.non_prime_only && period != Period::non_prime) {
    terms.closed = Reason::non_prime_only;
  }
  return terms;
}

std::optional<Time> OpeningHours::first_start(Time earliest, Time latest, Seconds length,
                                              QueueHours hours) {
  for (Time time = earliest; time <= latest;) {
    const Terms terms = terms_at(time, hours);
    if (terms.closed == Reason::dedicated_time || terms.closed == Reason::dedicated_only ||
        time + length > terms.dedicated_deadline) {
      time = terms.dedicated_change;
    } else if (terms.closed != Reason::none || time + length > terms.period_deadline) {
      time = terms.period_change;
    } else {
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace runorder
