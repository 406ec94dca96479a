#include <gtest/gtest.h>

#include "tests/core/cluster.h"
#include "tests/core/policies.h"

namespace runorder::test_support {
namespace {

TEST(FlatPolicyTest, LikeJobsSplitACycleByWeightAtAnyDecay) {
  for (const char* decay : {"0", "600", "604800"}) {
    Cluster cluster(site_policy(std::string("share_decay_seconds = ") + decay +
                                R"(; shares = ({ id = "ann"; weight_factor = 0.125; });)"),
                    90);
    cluster.add_many("b", 90, {.user = "bob", .walltime = hour});
    cluster.add_many("a", 90, {.user = "ann", .walltime = hour});
    EXPECT_EQ(cluster.starts_by_user(), "ann=80 bob=10") << decay;
  }
}

TEST(FlatPolicyTest, ScoresThatAreEqualOnPaperTie) {
  Cluster cluster(site_policy(R"(share_decay_seconds = 0; shares = (
      { id = "ann"; weight_factor = 0.1; }, { id = "bob"; weight_factor = 0.3; });)"),
                  5);
  cluster.add_running("ra", {.user = "ann", .ncpus = 3});
  cluster.add_running("rb", {.user = "bob"});
  cluster.add("a", {.user = "ann"});
  cluster.add("b", {.user = "bob"});
  EXPECT_EQ(cluster.starts(), "a");
}

// Ann's 16 CPUs as one job and Bob's as sixteen, beside `others` one-CPU jobs: her usage over his.
double wide_over_narrow(const std::string& decay, int others) {
  Cluster cluster(site_policy("share_decay_seconds = " + decay + ";"), others + 32);
  cluster.add_running("wide", {.user = "ann", .ncpus = 16, .walltime = hour});
  for (int job = 0; job < 16 + others; ++job) {
    cluster.add_running("narrow", {.user = job < 16 ? "bob" : "cy", .walltime = hour});
  }
  cluster.run();
  return cluster.share("ann").usage / cluster.share("bob").usage;
}

TEST(FlatPolicyTest, AShareOfFewWideJobsCountsAPartOfOneMoreButOnlyWithADecay) {
  EXPECT_EQ(wide_over_narrow("0", 1000), 1);
  EXPECT_NEAR(wide_over_narrow("3600", 1000), 1.7, 0.05);
}

TEST(FlatPolicyTest, WalltimesHardlyCountWhereJobsAreSmallBesideTheMachine) {
  Cluster cluster(site_policy("share_decay_seconds = 3600;"), 4000);
  for (int job = 0; job < 2000; ++job) {
    cluster.add_running("short", {.user = "ann", .walltime = 60});
    cluster.add_running("endless", {.user = "bob"});
  }
  cluster.run();
  EXPECT_NEAR(cluster.share("bob").usage / cluster.share("ann").usage, 1, 0.005);
}

TEST(FlatPolicyTest, AJobThatFillsTheMachineStillCounts) {
  Cluster cluster(site_policy("share_decay_seconds = 3600;"), 64);
  cluster.add_running("all", {.user = "ann", .ncpus = 64, .walltime = 1});
  cluster.add("a", {.user = "ann"});
  cluster.add("b", {.user = "bob"});
  EXPECT_EQ(cluster.order(), "b a");
}

TEST(FlatPolicyTest, HistoryFadesInAStraightLine) {
  Cluster cluster(site_policy("share_decay_seconds = 3200;"), 4);
  cluster.add_finished("F", {.user = "ann", .ncpus = 2}, cluster.now - 100, cluster.now);
  cluster.run();
  EXPECT_NEAR(cluster.share("ann").history, 200 * (1 - 50.0 / 3200), 1e-9);
  cluster.now += 1550;
  EXPECT_NEAR(cluster.share("ann").history, 100, 1e-9);
  cluster.now += 1650;
  EXPECT_EQ(cluster.share("ann").history, 0);
  EXPECT_FALSE(cluster.share("ann").active);
  EXPECT_EQ(cluster.share("ann").total, 200);
}

TEST(FlatPolicyTest, UsageDoesNotDependOnHowOftenItIsSampled) {
  for (const Seconds step : {1, 7, 4200}) {
    Cluster cluster(site_policy("share_decay_seconds = 3600;"), 4);
    cluster.add_running("R", {.user = "ann"});
    for (; cluster.now <= monday_10am + 4200; cluster.now += step) {
      cluster.run();
    }
    cluster.now -= step;
    EXPECT_NEAR(cluster.share("ann").history, 1800, 1e-6) << step;
    EXPECT_EQ(cluster.share("ann").total, 4200) << step;
    EXPECT_LE(cluster.engine.state().policies[0].shares[0].slices.size(), 34);
  }
}

TEST(FlatPolicyTest, ChargeIsCpusOrTheHostsFigureOrTheWeights) {
  for (const auto& [keys, usage] : {std::pair{"", 7.0},
                                    {R"(charge = "cpus";)", 2.0},
                                    {"charge = { mem_gb = 0.5; gpu = 10; };", 14.0}}) {
    Cluster cluster(site_policy(std::string("share_decay_seconds = 0;") + keys), 4);
    Job& job = cluster.add_running("R", {.user = "ann", .ncpus = 2});
    job.mem_kb = std::int64_t{4} << 20;
    job.ngpus = 1;
    job.charge = 7;
    job.flags = Job::has_charge;
    cluster.run();
    EXPECT_EQ(cluster.share("ann").usage, usage) << keys;
  }
}

TEST(FlatPolicyTest, TheReserveHoldsAJobWithoutBlockingOthers) {
  Cluster cluster("strict_ordering = true;" + site_policy("compute_reservation = 10;"), 100);
  cluster.add("too_wide", {.user = "ann", .ncpus = 100});
  cluster.add("most", {.user = "ann", .ncpus = 98});
  cluster.add("one_too_many", {.user = "ann", .ncpus = 2});
  cluster.add("last", {.user = "ann"});
  cluster.add_finished("F", {.user = "bob"}, cluster.now - 9, cluster.now - 8);
  EXPECT_EQ(cluster.starts(), "most last");
  EXPECT_MENTIONS(cluster.describe("too_wide"), "too wide ever to pass");
  EXPECT_EQ(cluster.describe("one_too_many"),
            "needs 2 CPUs, 2 are free, but the compute reservation of policy p keeps 1 free for "
            "newcomers while 2 shares are active");
}

TEST(FlatPolicyTest, EachPolicyHasItsOwnUsageAndCountsItInBothPeriods) {
  Cluster cluster(R"(prime_hours = { weekday = "12:00-18:00"; };
      queues = ({ name = "Q1"; fair_share = { prime = "day"; }; }, { name = "Q2"; fair_share = "other"; });
      policies = ({ name = "day"; }, { name = "other"; });)",
                  9, {"Q1", "Q2"});
  cluster.add_running("R1", {.queue = "Q1", .user = "ann"}, 10);
  cluster.add_running("R2", {.queue = "Q2", .user = "ann"}, 30);
  cluster.add("a", {.user = "ann"});
  cluster.add("b", {.user = "bob"});
  EXPECT_EQ(cluster.order(), "a b");
  EXPECT_EQ(cluster.share("ann", 0).total, 10);
  EXPECT_EQ(cluster.share("ann", 1).total, 30);
  cluster.now += 2 * hour;
  EXPECT_EQ(cluster.order(), "b a");
}

TEST(AccessTest, NobodyGainsByInventingOrBorrowingAnAccount) {
  Cluster cluster(site_policy(R"(share_by = "account"; shares = ({ id = "open"; },
      { id = "ops"; users = ["ann"]; groups = ["admins"]; }, { id = "eve"; users = ["ann"]; });)"),
                  99);
  const auto run_as = [&](const JobSpec& spec, std::uint32_t flags) {
    cluster.add_running(std::to_string(cluster.jobs.size()), spec).flags = flags;
  };
  run_as({.user = "ann", .account = "ops", .ncpus = 1}, Job::unvouched);
  run_as({.user = "amy", .group = "admins", .account = "ops", .ncpus = 2}, 0);
  run_as({.user = "amy", .group = "guests", .account = "ops", .ncpus = 6}, 0);
  run_as({.user = "bob", .account = "real", .ncpus = 4}, 0);
  run_as({.user = "bob", .account = "real", .ncpus = 8}, Job::unvouched);
  run_as({.user = "bob", .account = "ops", .ncpus = 16}, 0);
  run_as({.user = "bob", .account = "open", .ncpus = 32}, Job::unvouched);
  run_as({.user = "eve", .account = "made_up", .ncpus = 5}, Job::unvouched);
  cluster.run();
  EXPECT_EQ(cluster.share("ops").running, 3);
  EXPECT_EQ(cluster.share("amy").running, 6);
  EXPECT_EQ(cluster.share("real").running, 4);
  EXPECT_EQ(cluster.share("bob").running, 24);
  EXPECT_EQ(cluster.share("open").running, 32);
  EXPECT_EQ(cluster.share("~eve").running, 5);
}

class ChargeOnceTest : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(BothKinds, ChargeOnceTest, testing::Values("", tree));

TEST_P(ChargeOnceTest, AcrossRepeatsReloadsRequeuesAndJobsUnderASecond) {
  Cluster cluster(site_policy(GetParam()), 9);
  const Time start = cluster.now;
  cluster.add_running("R", {.user = "ann", .ncpus = 2});
  cluster.run();
  cluster.now += 50;
  cluster.run();
  cluster.run();
  cluster.reload(site_policy(GetParam()));
  cluster.now += 100;
  cluster.clear_jobs();
  cluster.add_finished("R", {.user = "ann", .ncpus = 2}, start, start + 100);
  cluster.add_running("R again", {.user = "ann", .ncpus = 2}, 10);
  cluster.add_finished("blink", {.user = "bob", .ncpus = 3}, start + 60, start + 60);
  cluster.run();
  cluster.run();
  EXPECT_EQ(cluster.share("ann").total, 220);
  EXPECT_EQ(cluster.share("bob").total, 3);
}

TEST_P(ChargeOnceTest, WhenTheClockStepsBack) {
  Cluster cluster(site_policy(GetParam()), 9);
  cluster.add_running("R", {.user = "ann"}, 5000);
  for (const Seconds step : {0, -4000, 2000, 2000, 10}) {
    cluster.now += step;
    cluster.run();
  }
  EXPECT_EQ(cluster.share("ann").total, 5010);
}

TEST_P(ChargeOnceTest, AndChargingResumesAfterAJumpAheadIsUndone) {
  Cluster cluster(site_policy(GetParam()), 9);
  cluster.now += 365 * seconds_per_day;
  cluster.run();
  cluster.now = monday_10am;
  cluster.add_running("R", {.user = "ann"});
  for (; cluster.now <= monday_10am + 1000; cluster.now += 20) {
    cluster.run();
  }
  EXPECT_EQ(cluster.share("ann").total, 400);
  EXPECT_EQ(cluster.result.clock_behind_seconds, 0);
}

TEST_P(ChargeOnceTest, AndUsageOutlivesAConfigurationWithoutItsPolicy) {
  Cluster cluster(site_policy(GetParam()), 9);
  cluster.add_running("R", {.user = "ann"}, 70);
  cluster.run();
  const SavedState before = cluster.engine.state();
  cluster.reload("");
  cluster.run();
  cluster.reload(site_policy(GetParam()));
  EXPECT_TRUE(cluster.engine.state() == before);
  EXPECT_EQ(cluster.share("ann").total, 70);
}

TEST(TreePolicyTest, DecayIsTheSameInOneStepOrMany) {
  for (const Seconds step : {Seconds{60}, 3 * hour + 60}) {
    Cluster cluster(site_policy(tree), 9);
    cluster.seeds = UsageSeeds{{{"ann", 1024}}, cluster.now};
    cluster.add_running("R", {.user = "bob"});
    for (; cluster.now <= monday_10am + 3 * hour + 60; cluster.now += step) {
      cluster.run();
    }
    cluster.now -= step;
    EXPECT_EQ(cluster.share("ann").usage, 128);
    EXPECT_NEAR(cluster.share("bob").usage, 450 + 900 + 1800 + 60, 1e-6);
  }
}

TEST(TreePolicyTest, TheFirstCycleDecaysThePastThatItIsShown) {
  Cluster cluster(site_policy(tree), 9);
  cluster.add_finished("old", {.user = "ann"}, cluster.now - 4 * hour, cluster.now - 3 * hour);
  cluster.add_running("R", {.user = "bob"}, 2 * hour);
  cluster.run();
  EXPECT_DOUBLE_EQ(cluster.share("ann").usage, 3600.0 / 8);
  EXPECT_DOUBLE_EQ(cluster.share("ann").total, 3600);
  EXPECT_DOUBLE_EQ(cluster.share("bob").usage, 1800 + 3600);
}

TEST(TreePolicyTest, AUserWhoMovesTakesTheirUsageAlong) {
  Cluster cluster(site_policy(tree), 9);
  cluster.seeds = UsageSeeds{{{"ann", 10}, {"amy", 20}, {"bob", 5}}, cluster.now};
  cluster.run();
  EXPECT_EQ(cluster.share("A").usage, 30);
  cluster.reload(site_policy(R"(kind = "tree"; tree = ({ name = "A"; shares = 1; },
      { name = "bob"; parent = "A"; shares = 1; }, { name = "ann"; shares = 1; });)"));
  EXPECT_EQ(cluster.share("A").usage, 5);
  EXPECT_EQ(cluster.share("unknown").usage, 20);
  EXPECT_EQ(cluster.share("TREEROOT").usage, 35);
}

TEST(TreePolicyTest, NoJobCountsAsTheRootsOrUnknownsOwn) {
  for (const char* account : {"TREEROOT", "unknown"}) {
    Cluster cluster(
        site_policy(R"(kind = "tree"; share_by = "account"; usage = "ncpus"; unknown_shares = 1;)"),
        4);
    cluster.add_many("e", 4, {.user = "eve", .account = account});
    cluster.add_many("b", 4, {.user = "bob", .account = "b"});
    EXPECT_EQ(cluster.starts(), "e1 b1 e2 b2") << account;
  }
}

TEST(TreePolicyTest, SeedsReplaceInitialUsageInTheGroupsToo) {
  Cluster cluster(site_policy(R"(kind = "tree"; tree = ({ name = "A"; shares = 1; },
      { name = "ann"; parent = "A"; shares = 1; initial_usage = 100; }, { name = "bob"; shares = 1; });)"),
                  4);
  cluster.seeds = UsageSeeds{{{"ann", 5}, {"A", 5}, {"bob", 50}}, cluster.now};
  cluster.add("b", {.user = "bob"});
  cluster.add("a", {.user = "ann"});
  EXPECT_EQ(cluster.order(), "a b");
  EXPECT_EQ(cluster.share("A").usage, 5);
}

TEST(TreePolicyTest, AChargeInAnotherQueueCountsBesideAGroupsOwnJobs) {
  const std::string config =
      "round_robin = true;" + site_policy(R"(kind = "tree"; usage = "ncpus"; tree = (
      { name = "g"; shares = 1; }, { name = "a"; parent = "g"; shares = 1; },
      { name = "b"; parent = "g"; shares = 1; initial_usage = 2; });)");
  std::vector<std::pair<std::string, Seconds>> ages{{"a1", 10}, {"b1", 40}, {"g1", 50}, {"g2", 30}};
  do {
    Cluster cluster(config, 99, {"Q1", "Q2"});
    for (const auto& [id, age] : ages) {
      cluster.add(id, {.user = id.substr(0, 1)}).submit_time = cluster.now - age;
    }
    cluster.add("a2", {.queue = "Q2", .user = "a", .ncpus = 8});
    ASSERT_EQ(cluster.order(), "g1 a2 b1 g2 a1");
  } while (std::next_permutation(ages.begin(), ages.end()));
}

}  // namespace
}  // namespace runorder::test_support
