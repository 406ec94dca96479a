// Kinds of fault that people have reported against other schedulers, each in a small scenario.
#include <algorithm>
#include <cmath>

#include "tests/abi/site.h"
#include "tests/support/process.h"

namespace runorder::test_support {
namespace {

std::string initials(const Ids& ids) {
  std::string letters;
  for (const std::string& id : ids) letters += id.front();
  return letters;
}

TEST(ReportedOrder, RoundRobinAlternatesBetweenTwoQueues) {
  for (const auto& [first, second] : {std::pair{"a", "b"}, std::pair{"b", "a"}}) {
    for (const int running : {0, 2}) {
      Site site("round_robin = true;");
      site.set_cpus(6 + running);
      const std::uint32_t one = site.table.add_queue(first);
      const std::uint32_t two = site.table.add_queue(second);
      for (const char* id : {"x1", "x2", "x3"}) site.queued(id).queue = one;
      for (const char* id : {"y1", "y2", "y3"}) site.queued(id).queue = two;
      for (int job = 0; job < running; ++job) site.running("r", "", 1, t0).queue = two;
      EXPECT_EQ(initials(site.run(t0)), "xyxyxy");
      EXPECT_EQ(initials(site.run(t0 + 1)), "xyxyxy");
    }
  }
}

TEST(ReportedOrder, AFloodKeepsNobodyWaiting) {
  Site site("round_robin = true;");
  site.set_cpus(4);
  const std::uint32_t q2 = site.table.add_queue("q2");
  for (int job = 0; job < 1000; ++job) site.queued("x" + std::to_string(job)).submit_time = t0;
  for (const char* id : {"y1", "y2"}) {
    site.queued(id).queue = q2;
    site.job(id).submit_time = t0 + 1;
  }
  EXPECT_EQ(site.run(t0 + 2), (Ids{"x0", "y1", "x1", "y2"}));
}

TEST(ReportedOrder, MillisecondsKeepTheArrivalOrder) {
  Site as_ranks("");
  Site as_times("");
  for (const std::int64_t arrival : {1'700'000'000'003, 1'700'000'000'001, 1'700'000'000'002}) {
    runorder_job& job = as_ranks.queued(std::to_string(arrival % 1000));
    job.submit_time = arrival / 1000;
    job.submit_rank = static_cast<std::uint32_t>(arrival % 1000);
    as_times.queued(std::to_string(arrival % 1000)).submit_time = arrival;
  }
  EXPECT_EQ(as_ranks.run(t0), (Ids{"1", "2", "3"}));
  EXPECT_EQ(as_times.run(t0), (Ids{"1", "2", "3"}));
}

TEST(ReportedOrder, JobsOfOneSecondInTwoQueuesGoByRankAndThenByRow) {
  Site site("");
  site.queued("J1").queue = site.table.add_queue("q1");
  site.queued("J2");
  EXPECT_EQ(site.run(t0), (Ids{"J1", "J2"}));
  site.job("J1").submit_rank = 2;
  site.job("J2").submit_rank = 1;
  EXPECT_EQ(site.run(t0), (Ids{"J2", "J1"}));
  std::swap(site.job("J1").submit_rank, site.job("J2").submit_rank);
  EXPECT_EQ(site.run(t0), (Ids{"J1", "J2"}));
}

TEST(ReportedOrder, JobsAtALimitAreReleasedOldestFirst) {
  Site site("strict_ordering = true;");
  for (int job = 5; job >= 1; --job) site.queued(std::to_string(job)).submit_time = t0 + job;
  site.job("5").state = RUNORDER_JOB_BLOCKED;
  Ids released;
  for (std::int64_t now = t0 + 10; now < t0 + 15; ++now) {
    site.table.now = now;
    site.instance.begin(site.table.cycle(), RUNORDER_MODE_FULL);
    released.emplace_back(site.table.job_id(site.instance.next() % 5));
    site.instance.report(RUNORDER_OUTCOME_STARTED);
    while (site.instance.next() != RUNORDER_NO_JOB) site.instance.report(RUNORDER_OUTCOME_BLOCKED);
    site.instance.end();
    if (released.back() == "1") site.job("5").state = RUNORDER_JOB_QUEUED;
    runorder_job& ended = site.job(released.back());
    ended.state = RUNORDER_JOB_FINISHED;
    ended.start_time = ended.end_time = now;
  }
  EXPECT_EQ(released, (Ids{"1", "2", "3", "4", "5"}));
}

TEST(ReportedOrder, StrictOrderingHoldsInAQueueWithBackfillOff) {
  for (const char* depth : {"0", "5"}) {
    Site site("strict_ordering = true; backfill_depth = " + std::string(depth) + ";");
    site.set_cpus(4);
    site.table.queues[0].backfill_depth = 0;
    site.running("busy", "", 2, t0).walltime_seconds = 100;
    site.queued("J1", "", 4).walltime_seconds = 10;
    site.queued("J2", "", 1).walltime_seconds = 10;
    EXPECT_EQ(site.run(t0), Ids{}) << "the site's depth is " << depth;
    EXPECT_EQ(site.reason("J2"), "strict_order");
    EXPECT_TRUE(has(site.why("J2"), "strict ordering"));
  }
}

// Strict ordering works per pool, so the scenario's two pools are two resources of one here.
TEST(ReportedOrder, ABlockedHeadIdlesWhatItDoesNotWantOnlyUnderStrictOrderingInItsPool) {
  for (const bool is_strict : {true, false}) {
    Site site(is_strict ? "strict_ordering = true;" : "");
    site.table.pools[0].ngpus = 1;
    site.running("busy", "", 1, t0).ngpus = 1;
    site.queued("head").ngpus = 1;
    site.queued("next");
    EXPECT_EQ(site.run(t0), is_strict ? Ids{} : Ids{"next"});
    EXPECT_TRUE(!is_strict || has(site.why("next"), "head"));
    site.job("next").queue = site.table.add_queue("elsewhere", site.table.add_pool("Q", 1));
    EXPECT_EQ(site.run(t0), Ids{"next"});
  }
}

TEST(ReportedOrder, ATopJobThatCanNeverStartGetsNoPlannedStart) {
  Site site(R"(timezone = "UTC"; prime_hours = { weekday = "06:00-17:30"; };
               strict_ordering = true; backfill_depth = 1; backfill_prime = true;)");
  site.set_cpus(8);
  site.queued("wide", "ann", 16).walltime_seconds = hour;
  site.run(t0);
  EXPECT_EQ(site.result.top_job_count, 0U);
  EXPECT_EQ(site.reason("wide"), "never_fits");
  EXPECT_TRUE(has(site.why("wide"), "never"));

  site.set_cpus(16);
  site.job("wide").walltime_seconds = 30 * day;  // longer than any period
  EXPECT_EQ(site.run(t0), Ids{});
  EXPECT_EQ(site.result.top_job_count, 0U);
}

TEST(ReportedOrder, ALowerJobDoesNotPushBackTheTopJob) {
  Site site("strict_ordering = true; backfill_depth = 1;");
  site.set_cpus(4);
  site.running("busy", "", 2, t0).walltime_seconds = 100;
  site.queued("H", "", 4).walltime_seconds = 100;
  site.queued("L", "", 2).walltime_seconds = 150;
  EXPECT_EQ(site.run(t0), Ids{});
  ASSERT_EQ(site.result.top_job_count, 1U);
  EXPECT_EQ(site.result.top_jobs[0].start_time, t0 + 100);
  site.job("busy").state = RUNORDER_JOB_FINISHED;
  site.job("busy").end_time = t0 + 100;
  EXPECT_EQ(site.run(t0 + 100), Ids{"H"});
}

TEST(ReportedCalendar, MissingAndContradictoryDaysArePrimeAndTheImportSaysSo) {
  const TempFolder folder;
  folder.write("sched_config", "round_robin: true prime\n");
  folder.write("holidays",
               "YEAR 2027\nmonday 0600 1730\ntuesday 0600 1730\nwednesday 0600 1730\n"
               "thursday 0600 1730\nfriday 0600 1730\nsunday none none\n");
  const Finished import = run_runorder({"import", "pbs", folder.path(), "--timezone", "UTC"});
  ASSERT_EQ(import.status, 0) << import;
  EXPECT_TRUE(has(import.err, "aturday"));
  EXPECT_TRUE(has(import.err, "unday"));
  const runorder_rules rules = Site(import.out).instance.get_rules(t0 + 4 * day + 14 * hour);
  EXPECT_EQ(rules.period, RUNORDER_PRIME);                // from the first second of Saturday ...
  EXPECT_EQ(rules.period_end, t0 + 6 * day + 14 * hour);  // ... to the last of Sunday
}

// A tree whose usage halves after every 100 seconds from t0.
class ReportedDecay : public testing::Test {
 protected:
  static void start_with(Site& site, double usage) {
    site.run(t0);
    site.set_usage("ann", usage, t0);
  }

  TempFolder folder;
  std::string config = tree_policy("decay_seconds = 100; decay_factor = 0.5;");
};

TEST_F(ReportedDecay, LongDecayLeavesEveryScoreFinite) {
  Site site(config);
  start_with(site, 1000);
  site.running("r", "bob", 4, t0);
  site.queued("busy", "bob");
  site.queued("idle", "ann");
  for (int period = 1; period <= 2000; ++period) site.run(t0 + period * 100 + 1);
  EXPECT_EQ(site.order(), (Ids{"idle", "busy"}));
  site.instance.list_shares(site.table.now, [](const runorder_share& share) {
    EXPECT_TRUE(std::isfinite(share.score) && std::isfinite(share.usage)) << share.name;
  });
}

TEST_F(ReportedDecay, ADecayIsSavedWithItsTime) {
  Site before(config, folder.path("db"));
  start_with(before, 800);
  before.run_and_save(t0 + 101);
  for (const auto& [second, usage] : {std::pair{102, 400}, {200, 400}, {201, 200}}) {
    Site after(config, folder.path("db"));
    after.run_and_save(t0 + second);
    EXPECT_EQ(after.share("ann").usage, usage);
  }
}

TEST_F(ReportedDecay, OneStepAndManyDecayAlike) {
  for (const int step : {301, 43, 1}) {
    Site site(config);
    start_with(site, 1024);
    for (int second = step; second <= 301; second += step) site.run(t0 + second);
    EXPECT_EQ(site.share("ann").usage, 128);
  }
}

TEST(ReportedUsage, ParentsAreChargedForTheirOwnBranchOnly) {
  Site site(tree_policy(R"(tree = (
      { name = "A"; shares = 1; }, { name = "B"; shares = 1; },
      { name = "a1"; parent = "A"; shares = 1; }, { name = "a2"; parent = "A"; shares = 1; },
      { name = "sub"; parent = "B"; shares = 1; }, { name = "b1"; parent = "sub"; shares = 1; } );)"));
  for (const auto& [user, seconds] : {std::pair{"a1", 10}, {"a2", 20}, {"b1", 5}}) {
    site.finished("j", user, 1, t0, t0 + seconds);
  }
  site.run(t0 + 100);
  EXPECT_EQ(site.share("A").usage, 30);
  EXPECT_EQ(site.share("B").usage, 5);
  EXPECT_EQ(site.share("TREEROOT").usage, 35);
}

TEST(ReportedUsage, SmallIncrementsAddUpUnderALongDecay) {
  for (const std::string& config : {flat_policy(), tree_policy("decay_seconds = 604800;")}) {
    Site each_second(config);
    Site hourly(config);
    each_second.running("j", "ann", 1, t0);
    hourly.running("j", "ann", 1, t0);
    for (std::int64_t now = t0; now <= t0 + hour; ++now) each_second.run(now);
    hourly.run(t0 + hour);
    EXPECT_GT(hourly.share("ann").history, 3500);
    EXPECT_NEAR(each_second.share("ann").history, hourly.share("ann").history, 1e-6);
  }
}

TEST(ReportedUsage, APolicyWithoutADecayHasADefault) {
  for (const auto& [config, decay] : {std::pair{flat_policy(""), 600}, {tree_policy(""), 86400}}) {
    Site site(config);
    site.finished("past", "A", 8, t0 - 300, t0 - 10);
    site.queued("a", "A");
    site.queued("b", "B");
    EXPECT_EQ(site.run(t0), (Ids{"b", "a"}));
    site.instance.list_policies([seconds = decay](const runorder_policy& policy) {
      EXPECT_EQ(policy.decay_seconds, seconds);
    });
  }
}

TEST(ReportedUsage, OneCycleSplitsABurst) {
  for (const std::string& config : {flat_policy(""), tree_policy("")}) {
    Site site(config);
    site.set_cpus(10);
    for (const char* user : {"A", "B"}) {
      for (int job = 0; job < 10; ++job) {
        site.queued(user + std::to_string(job), user).walltime_seconds = 60;
      }
    }
    EXPECT_EQ(initials(site.run(t0)), "ABABABABAB");
  }
}

TEST(ReportedUsage, AStartCountsWithinItsCycle) {
  Site site(tree_policy());
  site.set_usage("B", 5, t0);
  for (const char* id : {"A1", "A2", "B1"}) {
    site.queued(id, std::string(id, 1)).walltime_seconds = 10;
  }
  EXPECT_EQ(site.run(t0), (Ids{"A1", "B1", "A2"}));
}

TEST(ReportedUsage, AReloadNeitherOverchargesNorLoses) {
  Site site(tree_policy());
  site.running("j", "ann", 2, t0);
  site.run(t0);
  site.run(t0 + 50);
  site.instance.reload();
  site.run(t0 + 50);
  site.job("j").state = RUNORDER_JOB_FINISHED;
  site.job("j").end_time = t0 + 100;
  site.run(t0 + 120);
  EXPECT_EQ(site.share("ann").usage, 200);
}

TEST(ReportedUsage, AJobsEndRightAfterARestartAddsToSavedUsage) {
  const TempFolder folder;
  Site before(tree_policy(), folder.path("db"));
  before.running("j", "ann", 1, t0);
  before.run_and_save(t0 + 500);
  Site after(tree_policy(), folder.path("db"));
  after.finished("j", "ann", 1, t0, t0 + 520);
  after.run(t0 + 600);
  EXPECT_EQ(after.share("ann").usage, 520);
}

TEST(ReportedUsage, ASortKeyWithItsWordsSwappedLeavesTheOldPolicyInForce) {
  const TempFolder folder;
  Site site(host::InstanceOptions{.config_path = folder.write("site.conf", tree_policy())});
  site.finished("past", "A", 1, t0 - 70, t0);
  site.queued("a", "A");
  site.queued("b", "B");
  site.run(t0);
  folder.write("site.conf", "\n\nsort_keys = [\"high ncpus\"];");
  EXPECT_TRUE(fails([&] { site.instance.reload(); }, RUNORDER_BAD_CONFIG, "site.conf:3"));
  EXPECT_EQ(site.run(t0 + 1), (Ids{"b", "a"}));
  EXPECT_EQ(site.share("A").usage, 70);
}

TEST(ReportedUsage, ALightUserGoesFirstAndLearnsWhyItWaits) {
  Site site(
      tree_policy(R"(tree = ( { name = "A"; shares = 80; }, { name = "B"; shares = 20; } );)"));
  site.set_cpus(4);
  site.running("r", "B", 2, t0 - 5000);
  site.queued("heavy", "B");
  site.queued("light", "A", 4);
  site.run(t0);
  EXPECT_EQ(site.order(), (Ids{"light", "heavy"}));
  const std::string text(site.instance.explain_job(site.row("light")));
  EXPECT_TRUE(has(text, "4 CPUs"));
  EXPECT_TRUE(has(text, "1.26"));   // 1, the least usage, over 80/101
  EXPECT_TRUE(has(text, "50500"));  // 10,000 over 20/101
}

TEST(ReportedUsage, NoPriorityIsZeroAndNoPriorityJumpsAnotherSharesTurn) {
  const TempFolder folder;
  const Finished order = run_runorder(
      {"order", "--json", "--config", folder.write("c", flat_policy("share_by = \"share\";")), "-"},
      {.input = R"({"capacity": {"ncpus": 8}, "queues": [{"name": "q"}], "jobs": [
          {"id": "a-none", "queue": "q", "share": "A"},
          {"id": "a-9999", "queue": "q", "share": "A", "priority": 9999},
          {"id": "a-9998", "queue": "q", "share": "A", "priority": 9998},
          {"id": "b-none", "queue": "q", "share": "B"}]})"});
  ASSERT_EQ(order.status, 0) << order;
  EXPECT_TRUE(test_support::has_in_order(
      order.out, {"considered", "a-9999", "b-none", "a-9998", "a-none", "started"}));
}

}  // namespace
}  // namespace runorder::test_support
