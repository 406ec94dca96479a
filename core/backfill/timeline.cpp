#include "core/backfill/timeline.h"

#include <algorithm>

namespace runorder {

void Timeline::clear() {
  running_ends_.clear();
  changes_.clear();
  summed_changes_ = 0;
  change_sums_.clear();
  bookings_.clear();
  lows_.clear();
}

void Timeline::add_running_end(Time end, const Resources& held) {
  if (running_ends_.empty()) {
    running_ends_.push_back({end, held});
  } else if (running_ends_.back().time == end) {
    running_ends_.back().amount += held;
  } else {
    running_ends_.push_back({end, running_ends_.back().amount + held});
  }
}

void Timeline::take_from_bookings(Time from, Time until, const Resources& needed) {
  lows_.clear();
  for (Booking& booking : bookings_) {
    if (booking.start > from && booking.start <= until) {
      booking.free_before -= needed;
    }
    if (booking.start >= from && booking.start < until) {
      booking.spare -= needed;
    }
    const Resources low = least(booking.spare, lows_.empty() ? booking.spare : lows_.back().spare);
    if (lows_.empty() || low != lows_.back().spare) {
      lows_.push_back({booking.start, low, booking.job});
    }
  }
}

void Timeline::add_start(Time now, Time end, const Resources& needed) {
  changes_.push_back({end, needed});
  free_before_changes_ -= needed;
  take_from_bookings(now, end, needed);
}

void Timeline::book(JobIndex job, Time start, Time end, const Resources& needed) {
  sum_changes();
  bookings_.insert(std::ranges::upper_bound(bookings_, start, {}, &Booking::start),
                   {start, free_at(start - 1), free_at(start), job});
  take_from_bookings(start, end, needed);
  changes_.push_back({start, -needed});
  changes_.push_back({end, needed});
}

void Timeline::sum_changes() {
  if (summed_changes_ == changes_.size()) {
    return;
  }
  const auto fresh = changes_.begin() + static_cast<std::ptrdiff_t>(summed_changes_);
  std::ranges::sort(fresh, changes_.end(), {}, &Step::time);
  change_sums_.resize(changes_.size());
  std::ranges::merge(changes_.begin(), fresh, fresh, changes_.end(), change_sums_.begin(), {},
                     &Step::time, &Step::time);
  changes_ = change_sums_;
  summed_changes_ = changes_.size();
  Resources sum;
  for (Step& step : change_sums_) {
    step.amount = sum += step.amount;
  }
}

Resources Timeline::free_at(Time time) const {
  Resources free = free_before_changes_;
  for (const Curve* curve : {&running_ends_, &change_sums_}) {
    const auto after = std::ranges::upper_bound(*curve, time, {}, &Step::time);
    if (after != curve->begin()) {
      free += std::prev(after)->amount;
    }
  }
  return free;
}

Time Timeline::first_change_after(Time time) {
  sum_changes();
  Time first = never;
  for (const Curve* curve : {&running_ends_, &change_sums_}) {
    const auto after = std::ranges::upper_bound(*curve, time, {}, &Step::time);
    first = after == curve->end() ? first : std::min(first, after->time);
  }
  return first;
}

Time Timeline::last_change() {
  sum_changes();
  return std::max(running_ends_.empty() ? 0 : running_ends_.back().time,
                  change_sums_.empty() ? 0 : change_sums_.back().time);
}

// `needed` must be free at `until`, and no planned start may lie between.
Time Timeline::bisect(Time from, Time until, const Resources& needed) const {
  for (const Curve* curve : {&change_sums_, &running_ends_}) {
    const auto first = std::ranges::upper_bound(*curve, from, {}, &Step::time);
    const auto last = std::ranges::lower_bound(first, curve->end(), until, {}, &Step::time);
    const auto enough = std::partition_point(
        first, last, [&](const Step& step) { return !fits(needed, free_at(step.time)); });
    until = enough == last ? until : enough->time;
  }
  return fits(needed, free_at(from)) ? from : until;
}

// Between two planned starts resources only come free, so a stretch's last second says whether the
// job fits anywhere in it, and a later start in it only runs into more of the planned ones.
std::optional<Time> Timeline::first_fit(Time earliest, Seconds length, const Resources& needed) {
  const Time last = std::max(last_change(), earliest);
  const auto is_tight = [&](const Booking& booking) { return !fits(needed, booking.spare); };
  auto next = std::ranges::upper_bound(bookings_, earliest, {}, &Booking::start);
  auto tight = std::find_if(next, bookings_.end(), is_tight);
  Time from = earliest;
  for (; next != bookings_.end(); from = next++->start) {
    tight = std::find_if(std::max(tight, next), bookings_.end(), is_tight);
    const Time latest = tight == bookings_.end() ? never : tight->start - length;
    const Time until = std::min(next->start - 1, latest);
    if (from <= until && fits(needed, next->free_before) && fits(needed, free_at(until))) {
      return bisect(from, until, needed);
    }
  }
  return fits(needed, free_at(last)) ? std::optional(bisect(from, last, needed)) : std::nullopt;
}

}  // namespace runorder
