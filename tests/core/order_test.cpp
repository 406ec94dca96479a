#include <gtest/gtest.h>

#include <cmath>

#include "core/model/input_error.h"
#include "tests/core/cluster.h"

namespace runorder::test_support {
namespace {

// Q1: J1 J2 J3, Q2: J4 J5 J6, Q3: J7 J8 J9.
void add_nine_jobs(Cluster& cluster) {
  for (int number = 1; number <= 9; ++number) {
    cluster.add("J" + std::to_string(number), {.queue = "Q" + std::to_string((number + 2) / 3)});
  }
}

TEST(RoundRobinTest, AJobThatCannotStartUsesItsQueuesTurn) {
  Cluster cluster("round_robin = true;", 20, {"Q1", "Q2", "Q3"});
  add_nine_jobs(cluster);
  cluster.job("J1").ncpus = 16;
  cluster.add_running("R", {.ncpus = 8});
  EXPECT_EQ(cluster.starts(), "J4 J7 J2 J5 J8 J3 J6 J9");
  EXPECT_EQ(cluster.describe("J1"), "needs 16 CPUs, 12 are free");
}

TEST(RoundRobinTest, AJobThatTheHostBlocksDoesNot) {
  Cluster cluster("round_robin = true; strict_ordering = true;", 20, {"Q1", "Q2", "Q3"});
  add_nine_jobs(cluster);
  Engine& engine = cluster.engine;
  engine.begin(cluster.input(), Mode::full);
  for (JobIndex job = engine.next(); job != no_job; job = engine.next()) {
    engine.report(job == cluster.row("J1") ? Outcome::blocked : Outcome::started);
  }
  EXPECT_EQ(cluster.ids_of(engine.end().started), "J2 J4 J7 J3 J5 J8 J6 J9");
}

TEST(RoundRobinTest, ResumesAfterTheQueueLastServed) {
  const std::string config = "round_robin = true; round_robin_resume = true;";
  Cluster cluster(config, 1, {"Q1", "Q2", "Q3"});
  add_nine_jobs(cluster);
  for (const char* expected : {"J1", "J4", "J7", "J2", "J5"}) {
    EXPECT_EQ(cluster.starts(), expected);
    cluster.job(expected).state = JobState::held;
    cluster.reload(config);
  }
}

TEST(RoundRobinTest, ARankingResumesAfterWhatReallyStarted) {
  Cluster cluster("round_robin = true; round_robin_resume = true;", 9, {"Q1", "Q2", "Q3"});
  add_nine_jobs(cluster);
  EXPECT_EQ(cluster.order(Mode::rank), "J1 J4 J7 J2 J5 J8 J3 J6 J9");
  EXPECT_EQ(cluster.order(Mode::rank), "J1 J4 J7 J2 J5 J8 J3 J6 J9");
  for (const auto& [started, next] :
       {std::pair{"J1", "J4"}, {"J4", "J7"}, {"J7", "J2"}, {"J2", "J5"}}) {
    cluster.job(started).state = JobState::running;
    cluster.job(started).start_time = cluster.now;  // all in one second
    EXPECT_EQ(cluster.order(Mode::rank).substr(0, 2), next);
  }
}

TEST(SortKeyTest, KeysTooWideForOneNumberStillSortExactly) {
  Cluster cluster(R"(site_resources = ["x", "y"]; sort_keys = ["x high", "y low", "mem low"];)", 9);
  cluster.resource_names = {cluster.names.intern("y"), cluster.names.intern("x")};
  const double just_over_one = std::nextafter(1.0, 2.0);
  cluster.resource_values = {0.1, -1e300,        1e300, 1, -0.3, 1,
                             0.7, just_over_one, -0.3,  1, NAN,  -0.0};
  cluster.add_many("J", 6, {});
  cluster.job("J3").mem_kb = std::int64_t{1} << 43;
  cluster.job("J5").mem_kb = 1;
  EXPECT_EQ(cluster.order(), "J4 J5 J3 J2 J6 J1");
}

TEST(SortKeyTest, RankOrdersJobsOfOneSecond) {
  Cluster cluster("", 9);
  for (const std::uint32_t rank : {3, 1, 2}) {
    Job& job = cluster.add("J" + std::to_string(rank));
    job.submit_time = cluster.now;
    job.submit_rank = rank;
  }
  EXPECT_EQ(cluster.order(), "J1 J2 J3");
}

TEST(FormulaOrderTest, AFailureCountsAsZeroAndIsReported) {
  Cluster cluster("formula = \"1 / (ncpus - 2)\";", 9);
  for (const int ncpus : {1, 2, 3}) {
    cluster.add("J" + std::to_string(ncpus), {.ncpus = ncpus});
  }
  EXPECT_EQ(cluster.order(), "J3 J2 J1");
  EXPECT_EQ(cluster.result.formula_failures, 1);
  EXPECT_EQ(cluster.result.first_formula_failure, cluster.row("J2"));
}

TEST(StrictTest, ABlockedPoolLeavesTheOthersRunning) {
  Cluster cluster("strict_ordering = true;", 4, {"cpu", "gpu"});
  cluster.pools.push_back({.ncpus = 8, .ngpus = 2, .name = cluster.names.intern("gpus")});
  cluster.queues[1].pool = 1;
  cluster.add_running("R", {.queue = "gpu"}).ngpus = 1;
  cluster.add("G1", {.queue = "gpu"}).ngpus = 2;
  cluster.add("G2", {.queue = "gpu"});
  cluster.add("C1", {.queue = "cpu"});
  EXPECT_EQ(cluster.starts(), "C1");
  EXPECT_EQ(cluster.describe("G1"), "needs 2 GPUs, 1 is free in pool gpus");
  EXPECT_EQ(cluster.describe("G2"), "behind G1, which cannot start, under strict ordering");
}

TEST(StrictTest, DepthOfOneQueueLeavesTheOthersStrict) {
  Cluster cluster("strict_ordering = true;", 4, {"plain", "deep"});
  cluster.queues[1].backfill_depth = 1;
  cluster.add_running("R", {.ncpus = 2, .walltime = hour});
  cluster.add("wide", {.queue = "plain", .ncpus = 4});
  cluster.add("behind", {.queue = "plain"});
  cluster.add("other", {.queue = "deep"});
  EXPECT_EQ(cluster.starts(), "other");
  EXPECT_EQ(cluster.reason("behind"), "strict_order");
}

TEST(StrictTest, AJobRejectedTooOftenIsSetAsideForAWhile) {
  Cluster cluster("strict_ordering = true; set_aside_after = 2; set_aside_seconds = 300;", 4);
  cluster.add("bad").flags = Job::reject;
  cluster.add("good");
  EXPECT_EQ(cluster.starts(), "");
  EXPECT_EQ(cluster.starts(), "") << "a repeated cycle counts once";
  cluster.now += 10;
  EXPECT_EQ(cluster.starts(), "");
  cluster.now += 10;
  EXPECT_EQ(cluster.starts(), "good");
  EXPECT_EQ(cluster.describe("bad"),
            "set aside until 2027-01-04 10:05:10 UTC, since the host rejected it 2 times");
  cluster.now += 290;
  EXPECT_EQ(cluster.order(), "bad");
  cluster.clear_jobs();
  cluster.run();
  EXPECT_TRUE(cluster.engine.state().rejections.empty());
}

TEST(BackfillTest, OnlyJobsThatDelayNoTopJobStart) {
  Cluster cluster("strict_ordering = true; backfill_depth = 1;", 8);
  cluster.add_running("R", {.ncpus = 4, .walltime = hour});
  cluster.add("top", {.ncpus = 7, .walltime = hour});
  cluster.add("long", {.ncpus = 2, .walltime = hour + 1});
  cluster.add("short", {.ncpus = 2, .walltime = hour});
  cluster.add("spare");
  EXPECT_EQ(cluster.starts(), "short spare");
  EXPECT_EQ(cluster.top_jobs(), "top+3600");
  EXPECT_EQ(cluster.describe("long"),
            "with a walltime of 1 h 1 s it would delay top, which is planned to start at "
            "2027-01-04 11:00 UTC; up to 1 h would fit");
}

TEST(BackfillTest, AJobWithNoPlaceIsPlannedForTheNextEnd) {
  Cluster cluster("strict_ordering = true; backfill_depth = 1;", 8);
  cluster.add_running("R", {.walltime = hour});
  cluster.add("J1", {.ncpus = 4});
  cluster.engine.begin(cluster.input(), Mode::full);
  ASSERT_EQ(cluster.engine.next(), cluster.row("J1"));
  cluster.engine.report(Outcome::no_place);
  cluster.result = cluster.engine.end();
  EXPECT_EQ(cluster.top_jobs(), "J1+3600");
}

TEST(BackfillTest, JobsThatNoPeriodCanHoldTakeNoTopSlot) {
  Cluster cluster(R"(strict_ordering = true; backfill_depth = 1; backfill_prime = true;
                     prime_hours = { weekday = "06:00-18:00"; };)",
                  8);
  cluster.add_many("endless", 1000, {});
  cluster.add("weekend", {.walltime = 50 * hour});
  EXPECT_EQ(cluster.starts(), "");
  EXPECT_EQ(cluster.top_jobs(), "weekend+" + std::to_string((4 * 24 + 8) * hour));
  EXPECT_EQ(cluster.reason("endless1"), "crosses_period");
}

TEST(BackfillTest, NorDoTheyCostALaterJobItsPlannedStart) {
  Cluster cluster(R"(strict_ordering = true; backfill_depth = 1; backfill_prime = true;
                     prime_hours = { weekday = "06:00-18:00"; };)",
                  8);
  for (int number = 1000; number > 0; --number) {
    const std::string name = "L" + std::to_string(number);
    cluster.add_queue(name);
    cluster.add(name + "'", {.queue = name});
    cluster.add(name, {.walltime = 60 * hour + number});
  }
  cluster.add("weekend", {.walltime = 60 * hour});
  cluster.run();
  EXPECT_EQ(cluster.top_jobs(), "weekend+" + std::to_string((4 * 24 + 8) * hour));
}

TEST(OverdueTest, OneThatNoPeriodCanHoldStopsNobody) {
  Cluster cluster(R"(strict_ordering = true; max_wait_seconds = 7200; backfill_prime = true;
                     prime_hours = { weekday = "06:00-18:00"; };)",
                  8);
  cluster.add("endless", {.user = "ann", .priority = -1}).submit_time -= 2 * hour;
  cluster.add("short", {.user = "bob", .walltime = hour});
  EXPECT_EQ(cluster.starts(), "short");
  cluster.job("endless").walltime_seconds = 10 * hour;
  EXPECT_EQ(cluster.starts(), "") << "tonight can hold it";
}

TEST(OverdueTest, GoesBeforeHigherQueuesAndGetsAPlannedStart) {
  Cluster cluster("by_queue = true; max_wait_seconds = 7200;", 8, {"low"});
  cluster.add_queue("high", 100);
  cluster.add_running("R", {.user = "bob", .ncpus = 4, .walltime = hour});
  cluster.add("new", {.queue = "high", .user = "bob", .walltime = 2 * hour});
  cluster.add("old", {.user = "ann", .ncpus = 8, .walltime = hour}).submit_time -= 2 * hour;
  EXPECT_EQ(cluster.order(), "old new");
  EXPECT_EQ(cluster.top_jobs(), "old+3600");
  EXPECT_EQ(cluster.reason("new"), "delays_top_job");

  cluster.job("old").eligible_time = cluster.now - hour;
  EXPECT_EQ(cluster.starts(), "new") << "the wait counts from eligibility";
}

TEST(OverdueTest, MayUseTheReserve) {
  Cluster cluster(R"(max_wait_seconds = 7200; fair_share = "p";
                     policies = ({ name = "p"; compute_reservation = 50; });)",
                  8);
  cluster.add("wide", {.user = "ann", .ncpus = 8});
  EXPECT_EQ(cluster.starts(), "");
  cluster.now += hour;
  EXPECT_EQ(cluster.starts(), "wide");
}

TEST(OverdueTest, OneUsersFloodDoesNotShutOthersOut) {
  Cluster cluster(R"(max_wait_seconds = 60; fair_share = "p"; policies = ({ name = "p"; });)", 100);
  cluster.add_many("a", 50'000, {.user = "ann"});
  for (Job& job : cluster.jobs) {
    job.submit_time = cluster.now - hour;
  }
  cluster.add_many("b", 100, {.user = "bob"});
  EXPECT_EQ(cluster.starts_by_user(), "ann=50 bob=50");
}

TEST(OverdueTest, TheOldestGoesFirstWhoeverHoldsLess) {
  Cluster cluster("max_wait_seconds = 60;", 100);
  cluster.add("younger", {.user = "bob"}).submit_time = cluster.now - hour;
  cluster.add("older", {.user = "ann"}).submit_time = cluster.now - 2 * hour;
  cluster.add("oldest", {.user = "ann"}).submit_time = cluster.now - 3 * hour;
  EXPECT_EQ(cluster.order(), "oldest older younger");
}

TEST(OverdueTest, NorDoFloodsThatFillThePool) {
  for (const auto& [users, ncpus] : {std::pair{1, 100}, {5, 1}}) {
    Cluster cluster("max_wait_seconds = 600;", 100);
    for (int user = 0; user < users; ++user) {
      cluster.add_many("a", 100, {.user = "flood" + std::to_string(user), .ncpus = ncpus});
    }
    cluster.add("other", {.user = "bob"}).submit_time = cluster.now - 600;
    EXPECT_EQ(cluster.starts().substr(0, 5), "other") << users;
    EXPECT_MENTIONS(cluster.explain("a1"), "lasting backlog");
  }
}

TEST(RankTest, MarksWhatTheHostMustHoldBack) {
  Cluster cluster(R"(strict_ordering = true; prime_hours = { weekday = "06:00-18:00"; };
                     non_prime_queue_prefix = "night";)",
                  4, {"Q", "night"});
  cluster.add("first", {.ncpus = 2});
  cluster.add("blocked", {.ncpus = 4});
  cluster.add("behind");
  cluster.add("closed", {.queue = "night"});
  cluster.add("held").state = JobState::held;
  EXPECT_EQ(cluster.order(Mode::rank), "first blocked behind");
  EXPECT_EQ(cluster.held_back(), "behind closed");
}

TEST(AlternativeTest, AJobInTwoQueuesStartsAndIsChargedOnce) {
  Cluster cluster(R"(fair_share = "p"; policies = ({ name = "p"; });)", 4, {"Q1", "Q2"});
  cluster.add("a1", {.queue = "Q1", .user = "ann"});
  cluster.add("a1'", {.queue = "Q2", .user = "ann"}).flags = Job::alternative;
  cluster.add("a2", {.user = "ann"});
  cluster.add_many("b", 2, {.user = "bob"});
  EXPECT_EQ(cluster.starts(), "a1 b1 a2 b2");
  EXPECT_EQ(cluster.reason("a1'"), "started_elsewhere");
  cluster.pools[0].ncpus = 1;
  cluster.add_running("R", {.user = "carl"});
  EXPECT_EQ(cluster.order(Mode::rank), "a1 b1 a1' a2 b2");
}

TEST(AlternativeTest, AnOverdueJobCountsOnceTowardsItsOwnersPart) {
  Cluster cluster("max_wait_seconds = 60;", 16, {"Q1", "Q2"});
  for (const std::string id : {"a1", "a2", "a3", "a4", "a5"}) {
    cluster.add(id, {.user = "ann"}).submit_time = cluster.now - 100;
    Job row = cluster.job(id);
    row.queue = 1;
    row.flags = Job::alternative;
    cluster.add(id + "'") = row;
  }
  for (const char* id : {"b1", "b2"}) {
    cluster.add(id, {.user = "bob", .priority = 5}).submit_time = cluster.now;
  }
  EXPECT_EQ(cluster.starts(), "a1 a2 a3 a4 b1 b2 a5");
}

TEST(CheckLimitTest, JobsBehindABlockerDoNotUseItUp) {
  Cluster cluster("by_queue = true; strict_per_queue = true; max_job_check = 3;", 4, {"Q1", "Q2"});
  cluster.add_running("R", {});
  cluster.add("wide", {.ncpus = 4});
  cluster.add_many("a", 2, {});
  cluster.add_many("b", 3, {.queue = "Q2"});
  EXPECT_EQ(cluster.starts(), "b1 b2");
  EXPECT_EQ(cluster.ids_of(cluster.run(Mode::rank).started), "b1 b2");
  EXPECT_EQ(cluster.held_back(), "a1 a2 b3");
}

TEST(InputTest, AMalformedJobIsSetAsideAndTheRestAreOrdered) {
  Cluster cluster("", 4);
  cluster.add("negative", {.ncpus = -1});
  cluster.add("lost").queue = 7;
  cluster.add("unpriced").flags = Job::has_charge;
  cluster.job("unpriced").charge = NAN;
  cluster.add("fine");
  EXPECT_EQ(cluster.starts(), "fine");
  EXPECT_EQ(cluster.result.malformed_count, 3);
  EXPECT_MENTIONS(cluster.describe("negative"), "ncpus is -1");
  EXPECT_MENTIONS(cluster.explain("lost"), "queue is 7");
  EXPECT_MENTIONS(cluster.describe("unpriced"), "charge is nan");
}

TEST(InputTest, ABadTableOrCallEndsOnlyThatCycle) {
  Cluster cluster("", 4, {"Q", "Q"});
  cluster.add("J1");
  EXPECT_THROW(cluster.run(), InputError);
  EXPECT_THROW(cluster.engine.next(), InputError);
  EXPECT_THROW(cluster.describe("J1"), InputError);
  cluster.queues.pop_back();
  EXPECT_EQ(cluster.starts(), "J1");
}

}  // namespace
}  // namespace runorder::test_support
