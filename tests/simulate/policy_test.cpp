// What the rules do to waits and turns. docs/simulating.md has the figures.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/simulate/fixture.h"
#include "tests/support/files.h"

namespace runorder::harness::simulate {
namespace {

TEST(RoundRobin, ResumingGivesEqualQueuesEqualStarts) {
  std::mt19937 random(1);
  std::vector<SwfJob> jobs;
  for (int job = 0; job < 3000; ++job) {
    jobs.push_back({.run = between(random, 600, 6000), .queue = job % 3});
  }
  const Trace trace = trace_of(16, jobs);
  const auto first_starts_by_queue = [&](const char* config) {
    const std::vector<Time> starts = outcome_of(trace, config).replay.starts;
    std::vector<Time> sorted = starts;
    std::ranges::sort(sorted);
    std::array<int, 3> counts{};
    for (std::size_t job = 0; job < starts.size(); ++job) {
      counts.at(trace.jobs[job].queue) += starts[job] < sorted[900] ? 1 : 0;
    }
    fmt::print("{} starts {}, {} and {}\n", config, counts[0], counts[1], counts[2]);
    return counts;
  };
  EXPECT_EQ(first_starts_by_queue("round_robin = true; round_robin_resume = true;"),
            (std::array{300, 300, 300}));
  EXPECT_GT(first_starts_by_queue("round_robin = true;")[0], 850);
}

TEST(Reserve, LetsANewcomerStartAtOnce) {
  std::vector<SwfJob> jobs(256, {.run = 10 * hour, .ncpus = 4});
  jobs.push_back({.submit = hour, .run = hour, .ncpus = 16, .user = 2});
  const Trace trace = trace_of(256, jobs);
  const auto with_reserve = [&](int percent) {
    return outcome_of(trace, fmt::format(R"({} fair_share = "p";
        policies = ({{ name = "p"; compute_reservation = {}; }});)",
                                         easy, percent));
  };
  EXPECT_EQ(with_reserve(0).replay.starts.back(), 10 * hour);
  const Outcome outcome = with_reserve(25);
  EXPECT_EQ(outcome.replay.starts.back(), hour);
  EXPECT_GE(outcome.total.cpus[reserve], 64 * hour);
}

TEST(Kth, EasyMatchesThePublishedFiguresAndFairConfHalvesThem) {
  SKIP_WITHOUT_SHARED("files/traces");
  const Trace trace = read_trace(test_support::shared_path("files/traces/KTH-SP2-1996.swf.gz"), {});
  const Outcome baseline = outcome_of(trace, shipped("easy.conf"));
  EXPECT_NEAR(baseline.all.wait.mean / minute, 114, 0.05 * 114);
  EXPECT_NEAR(baseline.all.slowdown.mean, 90, 0.05 * 90);

  const Outcome fair = outcome_of(trace, shipped("fair.conf"));
  EXPECT_EQ(fair.all.jobs, trace.jobs.size());
  EXPECT_LE(fair.all.slowdown.mean, 45);
  EXPECT_LE(fair.light_users.slowdown.mean, baseline.light_users.slowdown.mean / 2);
  EXPECT_LE(fair.all.wait.max, 2 * baseline.all.wait.max);
}

}  // namespace
}  // namespace runorder::harness::simulate
