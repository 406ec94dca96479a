#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hooks/harness/simulate/replay/replay.h"

namespace runorder::harness::simulate {

// Shorter jobs count as this long, so that they do not swamp the mean slowdown.
inline constexpr Seconds slowdown_bound = 10;

// Percentiles are interpolated between the two nearest values.
struct Spread {
  double mean = 0;
  double median = 0;
  double p95 = 0;
  double max = 0;
};

// Of the jobs that started.
struct Figures {
  std::size_t jobs = 0;
  double cpu_seconds = 0;
  Spread wait;
  Spread slowdown;
};

struct GroupFigures {
  std::string name;
  Figures figures;
  double utilisation = 0;        // its part of the machine
  double delivered = 0;          // its part of the CPU time used
  std::optional<double> target;  // the part that it was due
};

// What came of one configuration.
struct Outcome {
  std::string name;
  std::string path;
  Settings settings;
  Replay replay;
  Load total;
  double utilisation = 0;
  Figures all;
  Figures light_users;  // the 80% of the users with the least CPU time
  std::string share_by;
  std::vector<GroupFigures> queues;  // each from the most CPU time in the trace to the least
  std::vector<GroupFigures> shares;
};

struct Report {
  Trace trace;
  std::vector<Outcome> outcomes;
};

// 0 where the whole is.
inline double fraction(double part, double whole) { return whole > 0 ? part / whole : 0; }

// Works out the figures from the outcome's replay.
void measure(const Trace& trace, const Grouping& shares, Outcome& outcome);

}  // namespace runorder::harness::simulate
