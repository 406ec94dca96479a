#pragma once

#include <array>
#include <string>
#include <vector>

#include "tests/simulate/fixture.h"

// Four users who each ask for more of 256 CPUs than is due to them.
namespace runorder::harness::simulate {

struct User {
  int narrowest;
  int doublings;  // how often a job may be twice as wide
  int shortest_minutes;
  int longest_minutes;
};
using Mix = std::array<User, 4>;
using Shares = std::array<double, 4>;

inline constexpr Shares equal_shares{0.25, 0.25, 0.25, 0.25};

struct Workload {
  Mix mix;
  Shares targets;
  int overestimate;  // a walltime is the run time, rounded up, times 1 to this
  unsigned seed;
};

// Four mixes that are hard on backfill, by three sets of targets, by close and loose walltimes.
std::vector<Workload> grid_workloads();
// Everything about them is drawn at random. A longer list begins with the shorter one.
std::vector<Workload> drawn_workloads(unsigned count);

// Strict ordering with backfill, and weights that come to the targets.
std::string policy_for(const Shares& targets, Seconds decay);

struct Delivery {
  Shares shares{};  // of the CPU time used
  double worst_miss_points = 0;
  double utilisation = 0;
};

Delivery deliver(const Workload& workload, const std::string& config, Seconds length);

}  // namespace runorder::harness::simulate
