#pragma once

#include <optional>
#include <vector>

#include "core/model/cycle_input.h"
#include "core/model/resources.h"

namespace runorder {

// What one pool will have free, as running jobs end and planned jobs start and end.
class Timeline {
 public:
  struct Booking {
    Time start = 0;
    Resources free_before;  // in the second before
    Resources spare;        // what is free just after it has started
    JobIndex job = no_job;
  };

  void clear();
  // Call these two before any question about the future.
  void set_free_now(const Resources& free) { free_before_changes_ = free; }
  // In order of time.
  void add_running_end(Time end, const Resources& held);

  void add_start(Time now, Time end, const Resources& needed);
  void book(JobIndex job, Time start, Time end, const Resources& needed);

  // Whether every planned start before `end` leaves `needed` over: conflict(), quickly, from now.
  bool stays_spare_until(Time end, const Resources& needed) const {
    for (const Step& low : lows_) {
      if (!fits(needed, low.amount)) {
        return low.time >= end;
      }
    }
    return true;
  }
  // The first planned start in (start, end) that leaves less than `needed` over.
  const Booking* conflict(Time start, Time end, const Resources& needed) const;
  // The first time from `earliest` on at which `needed` is free, and stays so at each planned start
  // within `length`.
  std::optional<Time> first_fit(Time earliest, Seconds length, const Resources& needed);
  Time first_change_after(Time time);
  Time last_change();

 private:
  struct Step {
    Time time;
    Resources amount;
  };
  using Curve = std::vector<Step>;  // by time, with running sums

  void take_from_bookings(Time from, Time until, const Resources& needed);
  void sum_changes();
  Resources free_at(Time time) const;
  Time bisect(Time from, Time until, const Resources& needed) const;

  Resources free_before_changes_;
  Curve running_ends_;
  // This cycle's starts and bookings are kept apart, so that each costs nothing per running job.
  std::vector<Step> changes_;
  std::size_t summed_changes_ = 0;
  Curve change_sums_;
  std::vector<Booking> bookings_;  // by start
  std::vector<Step> lows_;         // the least spare so far, at each booking that lowers it
};

}  // namespace runorder
