#pragma once

#include <vector>

#include "core/cycle/cycle_state.h"

namespace runorder {

// Applies the period's rules to the host's queues and pools, before any job is read.
class QueuePlanner {
 public:
  void plan(CycleState& cycle);

 private:
  void plan_queue(CycleState& cycle, std::uint32_t row);
  void assign_lanes(CycleState& cycle);
  void assign_contests(CycleState& cycle);

  std::uint64_t cycle_number_ = 0;
  std::vector<std::uint32_t> by_priority_;
  std::vector<PolicyIndex> policy_of_queue_;
  IndexMap contest_of_;
};

}  // namespace runorder
