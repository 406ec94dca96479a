#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/property/reference.h"

namespace runorder::test_support {
namespace {

Expected outcome_of(const CycleResult& result) {
  Expected outcome{{result.order.begin(), result.order.end()},
                   {result.started.begin(), result.started.end()}};
  for (const TopJob& top : result.top_jobs) {
    outcome.top_jobs.emplace_back(top.job, top.start_time);
  }
  return outcome;
}

// RUNORDER_SEED_FACTOR=100 makes a long run of it.
template <typename Check>
void for_scenarios(std::uint32_t count, int job_count, Check check, std::size_t crowd = 1) {
  if (const char* const factor = std::getenv("RUNORDER_SEED_FACTOR")) {
    count *= std::stoul(factor);
  }
  for (std::uint32_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    const Scenario scenario(seed * 1000 + job_count, job_count, crowd);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + scenario.config());
    check(scenario, *scenario.cluster());
  }
}

void expect_same_starts(const Expected& actual, const Expected& expected) {
  EXPECT_EQ(actual.started, expected.started);
  EXPECT_EQ(actual.top_jobs, expected.top_jobs);
}

void expect_as_reference(const Scenario& scenario, Cluster& cluster) {
  for (const Mode mode : {Mode::full, Mode::rank}) {
    const Expected expected = reference_cycle(scenario, mode);
    const Expected actual = outcome_of(cluster.run(mode));
    EXPECT_EQ(actual.order, expected.order) << (mode == Mode::rank ? "ranking" : "cycle");
    expect_same_starts(actual, expected);
  }
}

TEST(WalkProperty, MatchesThePlainReference) { for_scenarios(400, 24, expect_as_reference); }

TEST(WalkProperty, MatchesItOnQueuesLongEnoughToBeSortedInParts) {
  for_scenarios(20, 300, expect_as_reference);
}

TEST(WalkProperty, MatchesItWithEnoughSharesAndQueuesForScansToReplaceReplays) {
  for_scenarios(12, 200, expect_as_reference, 3);
}

// Without shares or turns the two have one order, and the ranking judges most jobs out of it.
TEST(WalkProperty, ARankingGivesTheReasonsOfAFullCycle) {
  for_scenarios(150, 200, [](const Scenario& scenario, Cluster& cluster) {
    if (scenario.shares == Scenario::Shares::none && !scenario.round_robin &&
        scenario.max_job_check == 0) {
      const std::span full = cluster.run(Mode::full).reasons;
      const std::vector expected(full.begin(), full.end());
      EXPECT_TRUE(std::ranges::equal(cluster.run(Mode::rank).reasons, expected));
    }
  });
}

TEST(WalkProperty, StoppingEarlyAndSiftingChangeNoStart) {
  for (const auto& [count, job_count, crowd] :
       {std::tuple{400, 60, 1}, {100, 900, 1}, {50, 901, 3}}) {
    for_scenarios(
        count, job_count,
        [](const Scenario&, Cluster& cluster) {
          const Expected full = outcome_of(cluster.run(Mode::full));
          expect_same_starts(outcome_of(cluster.run(Mode::starts)), full);
        },
        crowd);
  }
}

TEST(WalkProperty, EveryWaitingJobHasAReasonAndAnExplanation) {
  for_scenarios(60, 30, [](const Scenario& scenario, Cluster& cluster) {
    for (const Mode mode : {Mode::starts, Mode::full, Mode::rank}) {
      const CycleResult& result = cluster.run(mode);
      for (JobIndex job = 0; job < cluster.jobs.size(); ++job) {
        const bool is_running = scenario.jobs[job].state == JobState::running;
        EXPECT_EQ(result.reasons[job] == Reason::none, is_running);
        EXPECT_TRUE(mode == Mode::starts || result.reasons[job] != Reason::not_reached);
        EXPECT_MENTIONS(cluster.engine.explain(job), ": " + cluster.engine.describe(job) + ".\n");
      }
    }
  });
}

}  // namespace
}  // namespace runorder::test_support
