#pragma once

#include <vector>

#include "core/model/saved_state.h"

namespace runorder {

// One share's past usage, which fades in a straight line over a window. The window is cut into a
// few dozen cells, each keeping its amount and mean time: all that a linear weight needs, so only
// the cell that is leaving the window is approximate.
class LinearHistory {
 public:
  LinearHistory() = default;
  explicit LinearHistory(std::vector<UsageSlice> slices);

  // Forgets what has left the window, and makes room so that adding within [from, now] cannot fail.
  void prepare(Time from, Time now, Seconds window);
  void add(Time from, Time until, double rate, Time now, Seconds window);
  void shift_back(Seconds seconds);

  // In charge-seconds, each weighted from 1 at `now` to 0 at the window's start.
  double weighted(Time now, Seconds window) const;
  bool reaches_past(Time time) const { return last_used_ > time; }
  const std::vector<UsageSlice>& slices() const { return slices_; }

 private:
  void add_in_cell(const UsageSlice& piece, Time cell_start, Seconds cell_seconds);
  void count(const UsageSlice& slice);
  void recount();

  std::vector<UsageSlice> slices_;
  double amount_ = 0;
  double moment_ = 0;  // the sum of amount x (mean time - origin_)
  Time origin_ = 0;
  Time last_used_ = std::numeric_limits<Time>::min();
};

}  // namespace runorder
