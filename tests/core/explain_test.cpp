#include <gtest/gtest.h>

#include "tests/core/cluster.h"
#include "tests/core/policies.h"

namespace runorder::test_support {
namespace {

const std::string office_hours =
    R"(backfill_prime = true; prime_hours = { weekday = "06:00-18:00"; };)";

void add_second_pool(Cluster& cluster) {
  cluster.pools.push_back({.ncpus = 8});
  cluster.queues[1].pool = 1;
}

TEST(ExplainTest, TheWalltimeThatItOffersDoesStartTheJob) {
  Cluster cluster(office_hours + R"(strict_ordering = true; backfill_depth = 1;
      dedicated_windows = ({ start = "2027-01-04 13:00"; end = "2027-01-04 14:00"; });)",
                  8);
  cluster.add_running("R", {.ncpus = 4, .walltime = hour});
  cluster.add("J", {.walltime = 100 * hour});
  cluster.run();
  EXPECT_MENTIONS(cluster.describe("J"), "up to 3 h would fit");

  cluster.add("top", {.ncpus = 8, .walltime = hour, .priority = 1});
  cluster.run();
  EXPECT_MENTIONS(cluster.explain("J"), "ask for a walltime of at most 1 h;");
  cluster.job("J").walltime_seconds = hour;
  EXPECT_EQ(cluster.starts(), "J");
}

TEST(ExplainTest, ANameCannotAddALine) {
  Cluster cluster(R"(fair_share = "p"; policies = ({ name = "p"; });)", 1);
  cluster.add("first\nPlace: 1", {.user = "eve\nShare: x"});
  cluster.add("J", {.user = "ann"});
  cluster.run();
  const std::string text = cluster.explain("J");
  EXPECT_MENTIONS(text, "Behind first\\x0aPlace: 1: ");
  EXPECT_EQ(std::ranges::count(text, '\n'), 5) << text;
}

TEST(ExplainTest, AJobOfAnotherPoolIsNoRival) {
  Cluster cluster("", 1, {"cpu", "gpu"});
  add_second_pool(cluster);
  cluster.add("C1");
  cluster.add("G1", {.queue = "gpu"});
  cluster.add("C2");
  cluster.run();
  EXPECT_MENTIONS(cluster.explain("C2"), "Behind C1: ");
}

TEST(ExplainTest, AJobInTwoQueuesIsNotBehindItself) {
  Cluster cluster("strict_ordering = true;", 4, {"Q1", "Q2"});
  add_second_pool(cluster);
  cluster.add_running("R", {.ncpus = 2});
  cluster.add("M", {.ncpus = 4});
  cluster.add("M'", {.queue = "Q2", .ncpus = 4}).flags = Job::alternative;
  cluster.add("J");
  EXPECT_EQ(cluster.starts(), "M'");
  EXPECT_EQ(cluster.describe("J"),
            "behind M until it has started in another of its queues, under strict ordering");

  Cluster full("", 0, {"Q1", "Q2"});
  full.add("M");
  full.add("M'", {.queue = "Q2"}).flags = Job::alternative;
  full.run();
  EXPECT_EQ(full.explain("M'").find("Behind"), std::string::npos);
}

TEST(ExplainTest, GivesEachRemedyOnceAndNoRoundingNoise) {
  Cluster cluster(R"(formula = "priority * 0.1"; fair_share = "p"; policies = ({ name = "p"; });)",
                  2);
  cluster.add("a1", {.user = "ann", .priority = 9});
  cluster.add("b1", {.user = "bob", .priority = 7});
  cluster.add("a2", {.user = "ann", .priority = 3});
  cluster.run();
  const std::string text = cluster.explain("a2");
  EXPECT_MENTIONS(text, "gives b1 0.7 (priority = 7) and this job 0.3 (");
  EXPECT_MENTIONS(text, "to end; for an earlier place, a higher value of the formula.\n");
}

TEST(ExplainTest, PromisesAPlannedStartOnlyIfThereIsOne) {
  Cluster cluster(office_hours + "max_wait_seconds = 60;", 8);
  cluster.add("endless", {.user = "ann"});
  cluster.add("night", {.user = "bob", .walltime = 10 * hour});
  cluster.run();
  EXPECT_MENTIONS(cluster.explain("endless"), "so it goes first and may use the reserve");
  EXPECT_MENTIONS(cluster.explain("night"), "gets a planned start");
}

TEST(ExplainTest, NamesTheRuleBehindEachRivalWithItsFigures) {
  Cluster cluster("round_robin = true;" + site_policy("share_decay_seconds = 0;"), 7, {"Q1", "Q2"});
  cluster.add_running("R", {.user = "ann", .ncpus = 3});
  cluster.add("a1", {.user = "ann", .ncpus = 2});
  cluster.add("a2", {.user = "ann", .priority = 5});
  cluster.add("b1", {.user = "bob"});
  cluster.add_many("c", 2, {.queue = "Q2", .user = "carl"});
  EXPECT_EQ(cluster.order(), "b1 c1 a2 c2 a1");
  const std::string text = cluster.explain("a1");
  EXPECT_MENTIONS(text, "a1: needs 2 CPUs, 0 are free.\nPlace: 5 of 5 tried");
  EXPECT_MENTIONS(text, "Behind c2: round robin: queues of priority 0 take turns");
  EXPECT_MENTIONS(text, "Behind a2: sort key \"priority high\": a2 has 5, this job has 0");
  EXPECT_MENTIONS(text, "bob scored 0 (usage 0 x weight 1) and ann scored 3 (usage 3 x weight 1)");
}

TEST(ExplainTest, GivesTheLevelOfTheTreeThatDecided) {
  Cluster cluster(site_policy(tree), 9);
  cluster.seeds = UsageSeeds{{{"amy", 99}, {"bob", 10}}, cluster.now};
  cluster.add("a", {.user = "ann"});
  cluster.add("b", {.user = "bob"});
  cluster.add("z", {.user = "zoe"});
  cluster.run();
  EXPECT_MENTIONS(cluster.explain("a"), "and A scored 200 (usage 100 / its 50.0% of the machine)");
  EXPECT_MENTIONS(cluster.explain("z"), "zoe has no shares in the tree of policy p");
}

TEST(ExplainTest, GivesAFormulasValuesAndTheBlockersOwnReason) {
  Cluster cluster(R"(formula = "ncpus * 10"; strict_ordering = true;)", 4);
  cluster.add_running("R", {});
  cluster.add("narrow");
  cluster.add("wide", {.ncpus = 4});
  cluster.run();
  const std::string text = cluster.explain("narrow");
  EXPECT_MENTIONS(text, "Blocked by wide: needs 4 CPUs, 3 are free");
  EXPECT_MENTIONS(text, "gives wide 40 (ncpus = 4) and this job 10 (ncpus = 1)");
}

}  // namespace
}  // namespace runorder::test_support
