// A made-up site, for trying the simulator where no job log is at hand.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <random>

#include "hooks/harness/simulate/commands.h"
#include "hooks/harness/simulate/trace/trace.h"

namespace runorder::harness::simulate {
namespace {

constexpr Time first_monday = 1'798'416'000;  // 2026-12-28 00:00 UTC
constexpr double machine_cpus = 256;

struct Habits {
  const char* user;
  const char* account;
  double load;  // the part of the machine that it asks for
  int narrowest;
  int doublings;  // how often its jobs may be twice as wide
  double typical_run;
  int burst;  // jobs submitted together
};

constexpr std::array site{
    Habits{"genomics", "life", 0.30, 2, 2, 1.5 * hour, 200},
    Habits{"climate", "earth", 0.24, 32, 2, 3 * hour, 2},
    Habits{"chemistry", "matter", 0.18, 8, 2, 2 * hour, 10},
    Habits{"fluids", "matter", 0.10, 16, 2, 1.0 * hour, 2},
    Habits{"imaging", "life", 0.04, 4, 1, 0.4 * hour, 6},
    Habits{"teaching", "campus", 0.005, 1, 3, 0.1 * hour, 1},
};

// Unlike the standard distributions, these give the same numbers with every library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  double fraction() { return std::ldexp(static_cast<double>(engine_() >> 11U), -53); }
  int up_to(int most) { return static_cast<int>(fraction() * (most + 1)); }

 private:
  std::mt19937_64 engine_;
};

void print_jobs(const Habits& habits, Seconds length, Dice& dice, std::size_t& id,
                std::ostream& out) {
  for (double time = dice.fraction() * day / 2; time < static_cast<double>(length);) {
    const int ncpus = habits.narrowest << dice.up_to(habits.doublings);
    const double longest = habits.typical_run * std::exp2(2 * dice.fraction());
    const auto walltime_minutes = static_cast<int>(std::ceil(longest / 900)) * 15;
    double cpu_seconds = 0;
    for (int left = 1 + dice.up_to(2 * habits.burst - 2); left > 0; --left) {
      const double run = std::ceil(longest * (0.15 + 0.85 * dice.fraction()));
      cpu_seconds += run * ncpus;
      out << fmt::format("{}|{}|{}|{}|{}|{}|{}|{}\n", ++id, habits.user, habits.account,
                         walltime_minutes <= 120 ? "short" : "long",
                         first_monday + static_cast<Time>(time), run, walltime_minutes, ncpus);
    }
    time += 2 * dice.fraction() * cpu_seconds / (habits.load * machine_cpus);
  }
}

void print_sample(const Arguments& arguments, std::ostream& out) {
  const Seconds length = arguments.integer("days", 1, 10'000).value_or(28) * day;
  Dice dice(static_cast<std::uint64_t>(arguments.integer("seed", 0, INT64_MAX).value_or(1)));
  std::size_t id = 0;
  out << "JobID|User|Account|Partition|Submit|ElapsedRaw|TimelimitRaw|NCPUS\n";
  for (const Habits& habits : site) print_jobs(habits, length, dice, id, out);
}

}  // namespace
}  // namespace runorder::harness::simulate

namespace runorder::harness {

Command sample_trace_command() {
  return {
      .name = "sample-trace",
      .summary = "Print a generated job log of six users on 256 CPUs, in sacct's form",
      .example = "runorder sample-trace | runorder simulate --config fair.conf --cpus 256 -",
      .options = {{"days", "N", "Its length (default 28)"},
                  {"seed", "N", "Another number gives other jobs (default 1)"}},
      .run = simulate::print_sample,
  };
}

}  // namespace runorder::harness
