#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/harness/simulate/replay/grouping.h"
#include "hooks/harness/simulate/replay/settings.h"
#include "hooks/harness/simulate/replay/timeline.h"

namespace runorder::harness::simulate {

inline constexpr Time never = std::numeric_limits<Time>::max();

struct ReplayOptions {
  std::map<std::string, std::int32_t> queue_priorities;  // 0 for the others
  std::function<void(std::size_t started_jobs)> progress;
  // For checking that the cycles and rows which are usually left out change nothing.
  bool leave_nothing_out = false;
};

struct Replay {
  std::vector<Time> starts;                          // by job; `never` if the rules never let it
  std::map<std::string, std::size_t> never_started;  // by the reason's code
  Timeline timeline;                                 // from the first submission to the last end
  std::vector<double> due_cpu_seconds;               // by share; empty without a policy
  std::size_t cycles = 0;
  std::chrono::duration<double> library_time{};
};

// Plays host to a fresh instance. There is a cycle when a job arrives, ends or becomes overdue, and
// when the period changes; it is left out if no waiting job fits the free CPUs.
Replay replay(const Trace& trace, host::Instance& instance, const Settings& settings,
              const Grouping& shares, const ReplayOptions& options);

}  // namespace runorder::harness::simulate
