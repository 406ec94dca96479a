#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>

#include "tests/simulate/fixture.h"

namespace runorder::harness::simulate {
namespace {

using Starts = std::vector<Time>;

Trace random_trace(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<SwfJob> jobs;
  for (Time submit = 0; jobs.size() < 400; submit += Time{600} * between(random, 0, 2)) {
    const Seconds run = between(random, 1, 6000);
    jobs.push_back({submit, run, 1 << between(random, 0, 4), run * between(random, 1, 3),
                    between(random, 1, 5), between(random, 1, 3)});
  }
  return trace_of(24, jobs);
}

// EASY backfilling as the textbooks have it, with no library.
class PlainEasy {
 public:
  explicit PlainEasy(const Trace& trace) : trace_(trace), starts_(trace.jobs.size(), never) {}

  Starts run() {
    for (const TraceJob& job : trace_.jobs) events_[job.submit] += 0;
    std::size_t arrived = 0;
    for (const auto& [now, freed] : events_) {
      free_ += freed;
      while (arrived < starts_.size() && trace_.jobs[arrived].submit == now) {
        waiting_.push_back(arrived++);
      }
      while (!waiting_.empty() && trace_.jobs[waiting_.front()].ncpus <= free_) {
        start(waiting_.front(), now);
        waiting_.pop_front();
      }
      if (!waiting_.empty()) backfill(now);
    }
    return starts_;
  }

 private:
  void start(std::size_t index, Time now) {
    starts_[index] = now;
    free_ -= trace_.jobs[index].ncpus;
    events_[now + trace_.jobs[index].run] += trace_.jobs[index].ncpus;
  }

  void backfill(Time now) {
    std::map<Time, std::int64_t> planned_ends;
    for (std::size_t index = 0; index < starts_.size(); ++index) {
      const TraceJob& job = trace_.jobs[index];
      if (starts_[index] != never && starts_[index] + job.run > now) {
        planned_ends[starts_[index] + job.walltime] += job.ncpus;
      }
    }
    Time shadow = now;
    std::int64_t spare = free_ - trace_.jobs[waiting_.front()].ncpus;
    for (auto end = planned_ends.begin(); spare < 0; ++end) {
      shadow = end->first;
      spare += end->second;
    }
    waiting_.remove_if([&](std::size_t index) {
      const TraceJob& job = trace_.jobs[index];
      const std::int64_t kept = now + job.walltime > shadow ? job.ncpus : 0;
      if (job.ncpus > free_ || kept > spare) return false;
      spare -= kept;
      start(index, now);
      return true;
    });
  }

  const Trace& trace_;
  Starts starts_;
  std::int64_t free_ = trace_.ncpus;
  std::map<Time, std::int64_t> events_;  // with the CPUs that come free
  std::list<std::size_t> waiting_;
};

TEST(Replay, EasyBackfillMatchesAPlainModel) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const Trace trace = random_trace(seed);
    EXPECT_EQ(outcome_of(trace, easy).replay.starts, PlainEasy(trace).run()) << "seed " << seed;
  }
}

TEST(Replay, LeavingOutCyclesChangesNoSchedule) {
  const std::string fair = R"(fair_share = "p"; policies = ({ name = "p"; )";
  const std::vector<std::string> configs{
      "round_robin = true; round_robin_resume = true;",
      easy + fair + "share_decay_seconds = 3600; compute_reservation = 40; });",
      easy + fair + "share_decay_seconds = 604800; }); max_wait_seconds = 7200;",
      fair + R"(kind = "tree"; unknown_shares = 1; usage = "ncpus * walltime"; });)",
      R"(timezone = "UTC"; prime_hours = { weekday = "06:00-17:00"; };
         queues = ({ name = "2"; hours = "non_prime"; });)",
  };
  const Trace trace = random_trace(7);
  for (const std::string& config : configs) {
    const Replay usual = outcome_of(trace, config).replay;
    const Replay thorough = outcome_of(trace, config, {.leave_nothing_out = true}).replay;
    EXPECT_EQ(usual.starts, thorough.starts) << config;
    EXPECT_LT(usual.cycles, thorough.cycles) << config;
  }
}

Trace flooded_trace(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<SwfJob> jobs;
  for (Time submit = 0; jobs.size() < 300; submit += Time{300} * between(random, 0, 3)) {
    SwfJob twin{submit,
                0,
                1 << between(random, 0, 3),
                hour * between(random, 1, 2),
                between(random, 1, 4),
                between(random, 1, 2)};
    for (int left = between(random, 1, 20); left > 0; --left) {
      twin.run = Seconds{600} * between(random, 0, 7);
      jobs.push_back(twin);
    }
  }
  return trace_of(seed % 2 == 0 ? 12 : 40, jobs);
}

TEST(Replay, LeavingOutTwinsChangesNoSchedule) {
  const std::string fair = R"(sort_keys = ["walltime low", "ncpus high"];
                              fair_share = "p"; policies = ({ name = "p"; )";
  const std::vector<std::string> configs{
      R"(by_queue = true; formula = "ncpus"; max_wait_seconds = 3600;)",
      "strict_ordering = true;",
      fair + "share_decay_seconds = 0; });",
      fair + "share_decay_seconds = 0; }); strict_ordering = true; backfill_depth = 3;",
      easy + fair + "}); max_wait_seconds = 7200; max_wait_user_percent = 60;",
      easy + fair + R"(kind = "tree"; unknown_shares = 1; usage = "ncpus * walltime"; });)",
  };
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const Trace trace = flooded_trace(seed);
    for (const std::string& config : configs) {
      const Outcome usual = outcome_of(trace, config);
      EXPECT_TRUE(usual.settings.reach) << config;
      EXPECT_EQ(usual.replay.starts,
                outcome_of(trace, config, {.leave_nothing_out = true}).replay.starts)
          << "seed " << seed << ": " << config;
    }
  }
}

TEST(Replay, EveryTwinHasARowWhereItCouldMatter) {
  for (const char* config :
       {"round_robin = true;", "max_job_check = 5;", R"(sort_keys = ["eligible_time low"];)",
        R"(queues = ({ name = "1"; backfill_depth = 9; });)",
        R"(fair_share = "p"; policies = ({ name = "p"; compute_reservation = 1; });)"}) {
    EXPECT_FALSE(outcome_of(trace_of(2, {{0, 1}}), config).settings.reach) << config;
  }
}

TEST(Replay, AJobRunsItsRecordedTimeWhateverItAsked) {
  const Trace trace = trace_of(1, {{0, 100, 1, 10}, {0, 0}, {0, 5, 1, 1000}, {0, 1}});
  EXPECT_EQ(outcome_of(trace, easy).replay.starts, (Starts{0, 100, 100, 105}));
}

TEST(Replay, JobsThatEndBetweenCyclesAreCharged) {
  const Trace trace = trace_of(1, {{0, 100}, {200, 10}, {200, 10, 1, -1, 2}});
  const Outcome outcome = outcome_of(trace, R"(fair_share = "p"; policies = ({ name = "p"; });)");
  EXPECT_EQ(outcome.replay.starts, (Starts{0, 210, 200}));
}

TEST(Replay, WakesWhenThePeriodChanges) {
  const Outcome outcome = outcome_of(trace_of(1, {{0, 10}}), R"(
    timezone = "UTC"; prime_hours = { weekday = "06:00-17:00"; };
    queues = ({ name = "1"; hours = "prime"; });)");
  EXPECT_EQ(outcome.replay.starts, Starts{6 * hour});
  EXPECT_EQ(outcome.total.cpus[other_rules], 6 * hour);
}

constexpr const char* half_reserved =
    R"(fair_share = "p"; policies = ({ name = "p"; compute_reservation = 50; });)";

TEST(Replay, WakesWhenAJobBecomesOverdue) {
  const Outcome outcome =
      outcome_of(trace_of(4, {{5, 10, 4}}), std::string(half_reserved) + "max_wait_seconds = 900;");
  EXPECT_EQ(outcome.replay.starts, Starts{905});
}

TEST(Replay, ABatchOfOverdueWideJobsDrainsTheMachineOnce) {
  // The narrow job would fit beside the first wide one, and hold up the second for a day.
  const Trace trace = trace_of(10, {{0, 100, 8}, {0, 100, 10}, {50, day, 2, -1, 2}});
  const Outcome outcome = outcome_of(trace, R"(sort_keys = ["ncpus low"]; max_wait_seconds = 10;)");
  EXPECT_EQ(outcome.replay.starts, (Starts{0, 100, 200}));
}

TEST(Replay, CountsJobsThatTheRulesNeverStart) {
  const Outcome outcome = outcome_of(
      trace_of(4, {{0, 10, 4}, {0, 10, 1}}),
      std::string(half_reserved) + R"(timezone = "UTC"; prime_hours = { weekday = "all"; };)");
  EXPECT_EQ(outcome.replay.starts, (Starts{never, 0}));
  EXPECT_EQ(outcome.replay.never_started, (std::map<std::string, std::size_t>{{"reserve", 1}}));
  EXPECT_EQ(outcome.utilisation, 0.25);
}

TEST(Replay, BlamesEachIdleCpuOnItsCause) {
  // For 100 s, 3 CPUs are free: job 3 could fill 1, and nothing fits the other 2.
  const Trace trace = trace_of(8, {{0, 100, 5}, {0, 10, 8}, {0, 200, 1}});
  for (const char* config : {"strict_ordering = true;", easy}) {
    const Load total = outcome_of(trace, config).total;
    EXPECT_EQ(total.cpus[busy], 500 + 80 + 200) << config;
    EXPECT_EQ(total.cpus[strict_ordering], 100) << config;
    EXPECT_EQ(total.cpus[jobs_too_wide], 200) << config;
    EXPECT_EQ(total.cpus[no_jobs], 7 * 200) << config;
  }
  EXPECT_EQ(outcome_of(trace, "").total.cpus[strict_ordering], 0);
}

TEST(Replay, TwinsWithNoRowStillCountTowardsIdleCpus) {
  std::vector<SwfJob> jobs{{0, 100, 10}, {0, 10, 100}};
  jobs.resize(52, {0, 200, 1});
  EXPECT_EQ(outcome_of(trace_of(100, jobs), easy).total.cpus[strict_ordering], 50 * 100);
}

TEST(Replay, QueuePrioritiesComeFromTheOptions) {
  const Trace trace = trace_of(1, {{0, 10}, {0, 10, 1, -1, 1, 2}});
  const Outcome outcome = outcome_of(trace, "by_queue = true;", {.queue_priorities = {{"2", 5}}});
  EXPECT_EQ(outcome.replay.starts, (Starts{10, 0}));
}

TEST(Figures, FollowTheirDefinitions) {
  // Waits are 0, 100, 120 and 122 s; slowdowns 1, 6, 12.2 and 2.22.
  const Outcome outcome = outcome_of(
      trace_of(2, {{0, 100, 2}, {0, 20, 2, -1, 2}, {0, 2, 2, -1, 2}, {0, 100, 1, -1, 3, 2}}), "");
  EXPECT_DOUBLE_EQ(outcome.all.wait.mean, 85.5);
  EXPECT_DOUBLE_EQ(outcome.all.wait.median, 110);
  EXPECT_NEAR(outcome.all.wait.p95, 121.7, 1e-9);
  EXPECT_DOUBLE_EQ(outcome.all.slowdown.mean, 21.42 / 4);
  EXPECT_DOUBLE_EQ(outcome.utilisation, 344.0 / 444);
  EXPECT_EQ(outcome.light_users.jobs, 3);
  ASSERT_EQ(outcome.shares.size(), 3);
  EXPECT_EQ(outcome.shares[2].name, "2");
  EXPECT_DOUBLE_EQ(outcome.shares[2].delivered, 44.0 / 344);
  EXPECT_DOUBLE_EQ(outcome.shares[2].figures.wait.mean, 110);
  EXPECT_DOUBLE_EQ(outcome.queues[1].figures.wait.max, 122);
}

TEST(Figures, TargetsAreTheLibrarysWhateverItSharesBy) {
  const Trace trace =
      trace_of(8, {{0, 200, 1, -1, 1, 1}, {0, 100, 1, -1, 2, 2}, {0, 200, 1, -1, 2, 2}});
  for (const std::string by :
       {"user", "group", "queue", "share", "group_user", "account_or_group_user"}) {
    const Outcome outcome = outcome_of(
        trace, R"(fair_share = "p"; policies = ({ name = "p"; share_by = ")" + by + "\"; });");
    ASSERT_EQ(outcome.shares.size(), 2) << by;
    EXPECT_EQ(outcome.shares[0].target, 0.5) << by;
    EXPECT_EQ(outcome.shares[0].delivered, 0.6) << by;
  }
}

TEST(Timeline, LosesNothingWhenItOutgrowsItsSteps) {
  Timeline timeline(50, 100);
  timeline.extend(127, {.waiting_jobs = 1});
  timeline.extend(100'050, {.waiting_jobs = 2});
  EXPECT_LE(timeline.steps().size(), 128);
  EXPECT_EQ(timeline.steps().front().waiting_jobs, 2 * timeline.step() - 77);
  EXPECT_EQ(timeline.total().waiting_jobs, 200'000 - 77);
}

}  // namespace
}  // namespace runorder::harness::simulate
