#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "hooks/harness/simulate/trace/trace.h"

namespace runorder::harness::simulate {

// What a CPU is doing: it is busy, or idle for one of the other causes.
enum CpuUse : std::uint8_t {
  busy,
  reserve,
  strict_ordering,
  other_rules,
  jobs_too_wide,
  no_jobs,
};

inline constexpr std::array cpu_use_names{
    Label{"busy", "Busy"},
    Label{"reserve", "Idle for the reserve"},
    Label{"strict_ordering", "Idle for strict ordering"},
    Label{"other_rules", "Idle for other rules"},
    Label{"jobs_too_wide", "Idle: no waiting job fits"},
    Label{"no_jobs", "Idle: no job waits"},
};

// The heaviest shares are followed over time.
inline constexpr std::size_t followed_shares = 6;

// The machine's state in CPUs and jobs, or its sum over a time in CPU-seconds and job-seconds.
struct Load {
  std::array<double, cpu_use_names.size()> cpus{};
  std::array<double, followed_shares> delivered{};
  std::array<double, followed_shares> due{};  // the target's part of the busy CPUs
  double waiting_jobs = 0;

  void add(const Load& other, double times);
  double all_cpus() const;
};

// Load summed in equal steps of time. The step doubles as needed, so that their number is bounded.
class Timeline {
 public:
  Timeline(Time begin, Seconds expected_length);

  // Adds the time from end() to `until`.
  void extend(Time until, const Load& load);

  Time begin() const { return begin_; }
  Time end() const { return end_; }
  Seconds step() const { return step_; }
  const std::vector<Load>& steps() const { return steps_; }
  Load total() const;

 private:
  void double_step();

  Time begin_;
  Time end_;
  Seconds step_;
  std::vector<Load> steps_;
};

}  // namespace runorder::harness::simulate
