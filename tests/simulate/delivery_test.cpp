// The shares that saturating users get over weeks. docs/simulating.md has the figures printed here.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/simulate/saturation.h"

namespace runorder::harness::simulate {
namespace {

struct Aim {
  Seconds decay;
  double points;
};
constexpr Aim aim_of_week{7 * day, 0.5};
constexpr Aim aim_of_day{day, 1};
constexpr Aim aim_of_hour{hour, 2};

// How many of the workloads meet the aim at 95% utilisation or more.
int count_within(const Aim& aim, const std::vector<Workload>& workloads, Seconds length) {
  std::vector<double> misses;
  int within = 0;
  double least_utilisation = 1;
  for (const Workload& workload : workloads) {
    const Delivery delivery = deliver(workload, policy_for(workload.targets, aim.decay), length);
    misses.push_back(delivery.worst_miss_points);
    within += delivery.worst_miss_points <= aim.points && delivery.utilisation >= 0.95 ? 1 : 0;
    least_utilisation = std::min(least_utilisation, delivery.utilisation);
  }
  std::ranges::sort(misses);
  fmt::print("decay {} s: {} of {} within {}; median {:.2f}, worst {:.2f}; utilisation {:.1f}%\n",
             aim.decay, within, misses.size(), aim.points, misses[misses.size() / 2], misses.back(),
             100 * least_utilisation);
  return within;
}

// The survey's first workloads. Not all can meet an aim: see OutOfReach.
TEST(DeliveredShares, MeetTheAimOfTheirDecayAsOftenAsPublished) {
  EXPECT_GE(count_within(aim_of_week, drawn_workloads(5), 28 * day), 4);
  EXPECT_GE(count_within(aim_of_day, drawn_workloads(8), 14 * day), 5);
  EXPECT_GE(count_within(aim_of_hour, drawn_workloads(28), 7 * day), 13);
}

// Too slow for every change; run it with --gtest_also_run_disabled_tests.
TEST(DeliveredShares, DISABLED_Survey) {
  for (const std::vector<Workload>& workloads : {drawn_workloads(50), grid_workloads()}) {
    for (const Aim& aim : {aim_of_week, aim_of_day, aim_of_hour}) {
      EXPECT_GT(count_within(aim, workloads, 28 * day), workloads.size() / 2);
    }
  }
}

// An hour after each job its owner has no usage left and is first. The others' jobs end within an
// hour, so the owner runs for 8 hours in 10 at least: 20% of the machine, whatever the weight.
TEST(OutOfReach, OfAnHoursDecayIsATargetBelowOneLongJob) {
  const Workload workload{{{{64, 0, 480, 480}, {8, 0, 20, 59}, {8, 0, 20, 59}, {8, 0, 20, 59}}},
                          {0.2, 0.2, 0.3, 0.3},
                          1,
                          1};
  const Shares weighted_for{0.1, 0.3, 0.3, 0.3};
  const auto share_with = [&](Seconds decay) {
    return deliver(workload, policy_for(weighted_for, decay), 14 * day).shares[0];
  };
  EXPECT_GT(share_with(hour), 0.19);
  EXPECT_LT(share_with(7 * day), 0.12);
}

// Backfill gives the gaps between wide jobs to whoever fits, even the last in line.
TEST(OutOfReach, OfAnyDecayIsATargetBelowTheGapsThatOnlyOneUserFits) {
  const Workload workload{{{{4, 0, 20, 60}, {48, 0, 60, 240}, {48, 0, 60, 240}, {48, 0, 60, 240}}},
                          {0.1, 0.3, 0.3, 0.3},
                          1,
                          1};
  const Shares weighted_for{0.002, 0.333, 0.333, 0.332};
  EXPECT_GT(deliver(workload, policy_for(weighted_for, 7 * day), 7 * day).shares[0], 0.06);
}

// Most of these jobs become overdue, and then go by age, which costs some precision.
TEST(FairConf, GivesSaturatingUsersNearlyEqualShares) {
  for (const Workload& workload : grid_workloads()) {
    if (workload.targets != equal_shares || workload.overestimate == 1) continue;
    const Delivery delivery = deliver(workload, shipped("fair.conf"), 14 * day);
    fmt::print("fair.conf misses by {:.2f}\n", delivery.worst_miss_points);
    EXPECT_LE(delivery.worst_miss_points, 2);
    EXPECT_GE(delivery.utilisation, 0.95);
  }
}

}  // namespace
}  // namespace runorder::harness::simulate
