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
    if (booking.start >= from && booking.start < until) {
      booking.spare -= needed;
    }
    const Resources low = least(booking.spare, lows_.empty() ? booking.spare : lows_.back().amount);
    if (lows_.empty() || low != lows_.back().amount) {
      lows_.push_back({booking.start, low});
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
                   {start, free_at(start), job});
  take_from_bookings(start, end, needed);
  changes_.push_back({start, -needed});
  changes_.push_back({end, needed});
}

const Timeline::Booking* Timeline::conflict(Time start, Time end, const Resources& needed) const {
  for (auto booking = std::ranges::upper_bound(bookings_, start, {}, &Booking::start);
       booking != bookings_.end() && booking->start < end; ++booking) {
    if (!fits(needed, booking->spare)) {
      return &*booking;
    }
  }
  return nullptr;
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

// Between two planned starts resources only come free, so each such stretch can be bisected.
std::optional<Time> Timeline::first_fit(Time earliest, const Resources& needed) {
  const Time last = std::max(last_change(), earliest);
  auto next_start = std::ranges::upper_bound(bookings_, earliest, {}, &Booking::start);
  for (Time from = earliest;; from = next_start++->start) {
    Time until = next_start == bookings_.end() ? last : next_start->start - 1;
    if (from <= until && fits(needed, free_at(until))) {
      while (from < until) {
        const Time middle = from + (until - from) / 2;
        if (fits(needed, free_at(middle))) {
          until = middle;
        } else {
          from = middle + 1;
        }
      }
      return from;
    }
    if (next_start == bookings_.end()) {
      return std::nullopt;
    }
  }
}

}  // namespace runorder
