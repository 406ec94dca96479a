#pragma once

#include <algorithm>

#include "core/model/time.h"

namespace runorder {

// Sums over some running jobs. With whole charges they are exact, so the table's order cannot show.
struct RunningJobs {
  double charge = 0;
  double squares = 0;  // over `charge`, this is the size of a typical job
  double lasting = 0;  // each charge times RunningWeight::length()

  void add(double rate, double length) {
    charge += rate;
    squares += rate * rate;
    lasting += rate * length;
  }
};

// How much running jobs count as their share's usage, beside its history. With no decay they count
// exactly their charge.
//
// With a window they are charged up to an hour in advance. That splits a cycle by weight; more
// would drown the history, which repays what was given out of turn. But a short window forgets
// before it has repaid, so three biases of "lowest goes next, with backfill" are offset beforehand:
//
//  - Rounding. A share is served until it is no longer lowest, so it ends up a part of a job above
//    the others, and for longer if its jobs are long.
//  - Waiting for room. A wide job's turn comes before its CPUs do, and others fill the gap.
//  - Keeping. A long job that gets into such a gap holds on to it; the wider the jobs around it,
//    the more gaps there are.
//
// All three fade as the window grows, and as jobs become small beside the machine. Their factors
// are fitted to simulated workloads; docs/simulating.md has the results on others.
class RunningWeight {
 public:
  explicit RunningWeight(Seconds window)
      : of_charge_(window == 0 ? 1 : in_advance(3600, window)),
        of_offsets_(window == 0 ? 0 : in_advance(1800, window)) {}

  // From 0 for a short job towards 1 for an endless one.
  static double length(Seconds walltime) {
    constexpr Seconds middling_length = 7200;
    return on_grid(static_cast<double>(walltime) / static_cast<double>(walltime + middling_length));
  }

  // What each unit of charge counts in the cycle that starts it.
  double of_start() const { return of_charge_; }

  // `own` are one share's jobs, and `all` the policy's.
  double usage(const RunningJobs& own, const RunningJobs& all) const {
    if (own.charge == 0) {
      return 0;
    }
    const double own_job = own.squares / own.charge;
    const double any_job = all.squares / all.charge;
    const double rounding = own_job * (0.5 + own.lasting / own.charge);
    const double waiting = own.charge * std::min(1.0, 4 * own_job / all.charge);
    const double keeping = own.lasting * 10 * any_job / all.charge;
    return of_charge_ * own.charge + of_offsets_ * (rounding - waiting + keeping);
  }

 private:
  // Sums of multiples of 2^-24 are exact.
  static double on_grid(double value) {
    constexpr double shifter = 0x1.8p28;
    return value + shifter - shifter;
  }

  // The history is a mean over half the window, and counts at least twice as much as what runs.
  static double in_advance(double seconds, Seconds window) {
    return on_grid(std::min(0.5, 2 * seconds / static_cast<double>(window)));
  }

  double of_charge_;
  double of_offsets_;
};

}  // namespace runorder
