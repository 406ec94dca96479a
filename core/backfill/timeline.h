#pragma once

#include <optional>
#include <vector>

#include "core/model/cycle_input.h"
#include "core/model/resources.h"

namespace runorder {

// What one pool will have free, as running jobs end and planned jobs start and end.
class Timeline {
 public:
  // A planned start that leaves less over than any before it.
  struct Low {
    Time start = 0;
    Resources spare;
    JobIndex job = no_job;
  };

  void clear();
  // Call these two before any question about the future.
  void set_free_now(const Resources& free) { free_before_changes_ = free; }
  // In order of time.
  void add_running_end(Time end, const Resources& held);

  void add_start(Time now, Time end, const Resources& needed);
  void book(JobIndex job, Time start, Time end, const Resources& needed);

  // The first planned start before `end` that leaves less than `needed` over, or null.
  const Low* first_delayed(Time end, const Resources& needed) const {
    for (const Low& low : lows_) {
      if (!fits(needed, low.spare)) {
        return low.start < end ? &low : nullptr;
      }
    }
    return nullptr;
  }
  // The first time from `earliest` on at which `needed` is free, and stays so at each planned start
  // within `length`.
  std::optional<Time> first_fit(Time earliest, Seconds length, const Resources& needed);
  Time first_change_after(Time time);
  Time last_change();

 private:
  struct Booking {
    Time start = 0;
    Resources free_before;  // in the second before
    Resources spare;        // what is free just after it has started
    JobIndex job = no_job;
  };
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
  std::vector<Low> lows_;
};

}  // namespace runorder
