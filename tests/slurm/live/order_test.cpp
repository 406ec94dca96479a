// Which jobs really start, and in what order.

#include <ctime>

#include "tests/slurm/live/live.h"

namespace runorder::test_slurm {
namespace {

using Order = Live;
using Strict = Live;
using Reserve = Live;

const std::string four_to_one = R"(share_decay_seconds = 0;
  shares = ( { id = "a"; weight_factor = 0.25; }, { id = "b"; weight_factor = 1.0; } );)";

TEST_F(Order, RoundRobinPassesOverAJobThatDoesNotFit) {
  Cluster slurm({.rules = "round_robin = true; strict_ordering = false;", .nodes = {"CPUs=12"}});
  slurm.occupy("busy", "-c4");
  slurm.occupy("gate", "-c8");
  for (int job = 1; job <= 9; ++job) {
    slurm.submit("J" + std::to_string(job),
                 "-pQ" + std::to_string((job + 2) / 3) + (job == 1 ? " -c9" : ""));
  }
  slurm.settle();
  // squeue and sprio show the ranking, in which J1 has its turn.
  EXPECT_EQ(split(slurm.run(split("squeue -h -tPD -S-p -o%j")), '\n'),
            split("J1 J4 J7 J2 J5 J8 J3 J6 J9"));
  EXPECT_EQ(slurm.run({"sprio", "-h", "-o%Y", "-j", slurm.id("J4")}),
            slurm.field("J4", "PriorityLong"));
  EXPECT_EQ(split(slurm.run(split("sprio -h -o%i -pQ2 -S-Y")), '\n'),
            (Words{slurm.id("J4"), slurm.id("J5"), slurm.id("J6")}));
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(8), split("J4 J7 J2 J5 J8 J3 J6 J9"));
}

TEST_F(Order, TheBackfillSchedulerAloneFollowsItToo) {
  Cluster slurm({.rules = "round_robin = true; strict_ordering = false;",
                 .settings = {{"SchedulerParameters",
                               "bf_min_prio_reserve=2000000000,defer,sched_interval=-1,"
                               "bf_interval=1"}}});
  slurm.occupy("gate", "-c4");
  for (const char* job : {"A1", "A2", "A3"}) slurm.submit(job, "-pQ1");
  for (const char* job : {"B1", "B2", "B3"}) slurm.submit(job, "-pQ2");
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(4), split("A1 B1 A2 B2"));
  EXPECT_FALSE(has(slurm.log(), "sched: Allocate"));
}

TEST_F(Order, ArraysShareByWeight) {
  Cluster slurm({.rules = by_account(four_to_one), .nodes = {"CPUs=10"}});
  slurm.occupy("gate", "-c10");
  slurm.submit("b", "-Ab -a0-99");
  slurm.submit("a", "-Aa -a0-99");
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(sorted(slurm.starts(10)), split("a_0 a_1 a_2 a_3 a_4 a_5 a_6 a_7 b_0 b_1"));
  // Only what could start soon has a record of its own.
  EXPECT_LT(split(slurm.run(split("scontrol -o show job")), '\n').size(), 30U);
}

TEST_F(Order, JobsAndArraysThatWaitForTheSameJobTakeTurns) {
  Cluster slurm({.rules = "round_robin = true;", .nodes = {"CPUs=6"}});
  slurm.occupy("gate", "-c6");
  const std::string after = " -dafterany:" + slurm.id("gate");
  slurm.submit("a", "-pQ1 -a1-20" + after);
  slurm.submit("b", "-pQ2 -a1-20" + after);
  for (const char* job : {"C1", "C2", "C3"}) slurm.submit(job, "-pQ3" + after);
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(6), split("a_1 b_1 C1 a_2 b_2 C2"));
}

TEST_F(Order, HoldsDependenciesNiceAndSetPriorities) {
  Cluster slurm({.rules = "strict_ordering = false;", .nodes = {"CPUs=6"}});
  slurm.occupy("gate", "-c6");
  slurm.submit("demoted");
  slurm.submit("nice", "--nice=10");
  slurm.submit("held", "--hold");
  slurm.submit("released", "-pQ1,Q2");
  slurm.submit("dependent", "-dafterany:" + slurm.id("gate"));
  slurm.submit("never", "-dafterok:" + slurm.id("held"));
  slurm.submit("plain");
  slurm.submit("promoted");
  slurm.run({"scontrol", "hold", slurm.id("released")});
  slurm.run({"scontrol", "update", "job=" + slurm.id("demoted"), "priority=5"});
  slurm.run({"scontrol", "update", "job=" + slurm.id("promoted"), "priority=4000000000"});
  slurm.settle();
  slurm.run({"scontrol", "release", slurm.id("released")});
  slurm.settle();
  EXPECT_EQ(slurm.field("demoted", "PriorityLong"), "5");
  EXPECT_EQ(slurm.field("held", "PriorityLong"), "0");
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(6), split("promoted released dependent plain nice demoted"));
}

TEST_F(Order, AJobInSeveralPartitionsTakesItsEarliestTurn) {
  Cluster slurm({.rules = "round_robin = true; strict_ordering = false;", .nodes = {"CPUs=3"}});
  slurm.occupy("gate", "-c3");
  for (const char* job : {"A1", "A2", "A3"}) slurm.submit(job, "-pQ1");
  slurm.submit("both", "-pQ1,Q2");
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(3), split("A1 both A2"));
  EXPECT_EQ(slurm.field("both", "Partition"), "Q2");
}

TEST_F(Order, WhereTheRulesAreSilentAWideJobKeepsItsReservation) {
  Cluster slurm({});
  slurm.occupy("busy", "-c2");
  slurm.submit("wide", "-c4");
  slurm.submit("long", "-t60");
  slurm.submit("short", "-t2");
  EXPECT_EQ(slurm.starts(1), Words{"short"});
}

TEST_F(Strict, NothingStartsBehindABlockedJobInItsPool) {
  Cluster slurm({.rules = "strict_ordering = true;",
                 .nodes = {"CPUs=4", "CPUs=2", "CPUs=2"},
                 .partitions = {"Q1 Nodes=n1", "Q2 Nodes=n[1-2]", "gpu Nodes=n3"}});
  slurm.occupy("busy", "-c3");
  slurm.submit("wide", "-c4");
  slurm.submit("short", "-t1");
  slurm.submit("neighbour", "-pQ2 -t1");
  slurm.submit("tasks", "-pQ2 -t1 -a1-5");
  slurm.submit("elsewhere", "-pgpu");
  EXPECT_EQ(slurm.starts(1), Words{"elsewhere"});
  EXPECT_TRUE(has(slurm.field("short", "system_comment"), "runorder: strict_order"));

  slurm.run({"scancel", slurm.id("short")});
  slurm.cancel("busy");
  EXPECT_EQ(slurm.starts(3), split("wide neighbour tasks_1"));
  // Being held back leaves no trace.
  EXPECT_LE(std::stoll(slurm.field("neighbour", "EligibleTime")),
            std::stoll(slurm.field("neighbour", "SubmitTime")) + 1);
  EXPECT_LT(std::stoll(slurm.run(split("squeue -h -tR -ntasks -OEligibleTime"))),
            std::stoll(slurm.field("wide", "StartTime")));
  EXPECT_FALSE(has(slurm.field("neighbour", "system_comment"), "runorder"));
}

TEST_F(Strict, AJobThatFitsThePoolButNoNodeStillBlocks) {
  Cluster slurm({.rules = "strict_ordering = true;", .nodes = {"CPUs=4", "CPUs=4"}});
  slurm.occupy("left", "-c2 -wn1");
  slurm.occupy("right", "-c2 -wn2");
  slurm.submit("three", "-c3");
  slurm.submit("short", "-t1");
  EXPECT_EQ(slurm.starts(0), Words{});
  slurm.cancel("left");
  EXPECT_EQ(slurm.starts(2), split("three short"));
}

TEST_F(Strict, WhatSlurmItselfHoldsBackBlocksNobody) {
  Cluster slurm({.rules = "strict_ordering = true;",
                 .nodes = {"CPUs=4", "CPUs=4 Feature=big"},
                 .partitions = {"Q1", "brief MaxTime=1"},
                 .settings = {{"Licenses", "tool:1"}}});
  slurm.run(split("scontrol update node=n2 state=drain reason=test"));
  slurm.occupy("licensed", "-Ltool");
  slurm.submit("unlicensed", "-Ltool");
  slurm.submit("two_nodes", "-N2");
  slurm.submit("that_node", "-wn2");
  slurm.submit("featured", "-Cbig");
  slurm.submit("too_long", "-pbrief");
  slurm.submit("later", "--begin=now+1hour");
  slurm.submit("one_by_one", "-a1-3%1");
  slurm.submit("plain");
  EXPECT_EQ(slurm.starts(2), split("one_by_one_1 plain"));
  slurm.cancel("licensed");
  EXPECT_EQ(slurm.starts(1), Words{"unlicensed"});
  slurm.run(split("scontrol update node=n2 state=resume"));
  EXPECT_EQ(sorted(slurm.starts(3)), split("featured that_node two_nodes"));
}

TEST_F(Strict, AJobWhoseDependencyEndsKeepsItsPlace) {
  Cluster slurm({.rules = "strict_ordering = true;", .nodes = {"CPUs=1"}});
  slurm.occupy("gate", "");
  slurm.submit("dependent", "-dafterany:" + slurm.id("gate"));
  slurm.submit("plain");
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(1), Words{"dependent"});
}

TEST_F(Strict, ChangesFarBackInALongQueueAreSeen) {
  Cluster slurm({.rules = "strict_ordering = true;", .settings = {{"Licenses", "tool:1"}}});
  slurm.occupy("gate", "-c3");
  slurm.occupy("licensed", "-Ltool");
  slurm.submit("many", "-c4 -a1-520");
  // That gives each task a record of its own.
  slurm.run({"scontrol", "update", "job=" + slurm.id("many") + "_[1-519]", "comment=split"});
  slurm.submit("dependent", "-dafterany:" + slurm.id("licensed"));
  slurm.submit("unlicensed", "-Ltool");
  slurm.submit("held");
  slurm.submit("hurried", "-c3");
  slurm.submit("too_long", "-pQ2");
  slurm.settle();
  EXPECT_TRUE(has(slurm.field("dependent", "system_comment"), "dependency"));
  EXPECT_TRUE(has(slurm.field("unlicensed", "system_comment"), "licence"));

  slurm.run({"scontrol", "hold", slurm.id("held")});
  slurm.cancel("licensed");
  EXPECT_EQ(slurm.starts(0), Words{});
  EXPECT_TRUE(has(slurm.field("dependent", "system_comment"), "strict_order"));
  EXPECT_TRUE(has(slurm.field("unlicensed", "system_comment"), "strict_order"));
  EXPECT_FALSE(has(slurm.field("held", "system_comment"), "runorder"));

  slurm.run(split("scontrol update partition=Q2 MaxTime=1"));
  slurm.settle();
  EXPECT_FALSE(has(slurm.field("too_long", "system_comment"), "runorder"));

  slurm.run({"scontrol", "update", "job=" + slurm.id("hurried"), "NumCPUs=1", "CPUsPerTask=1",
             "MinCPUsNode=1", "Nice=-10"});
  EXPECT_EQ(slurm.starts(1), Words{"hurried"});
}

TEST_F(Strict, BackfillStartsOnlyWhatDelaysNoTopJob) {
  Cluster slurm({.rules = "strict_ordering = true; backfill_depth = 1;"});
  slurm.occupy("busy", "-c2");
  slurm.submit("wide", "-c4");
  slurm.submit("long", "-t60");
  slurm.submit("short", "-t2");
  EXPECT_EQ(slurm.starts(1), Words{"short"});
  slurm.cancel("short");
  slurm.cancel("busy");
  EXPECT_EQ(slurm.starts(1), Words{"wide"});
}

TEST_F(Strict, AHeterogeneousJobTakesOneTurn) {
  Cluster slurm({.rules = "strict_ordering = true;", .nodes = {"CPUs=2", "CPUs=2"}});
  slurm.occupy("gate", "-N2 --exclusive");
  slurm.submit("mixed", "-c2 : -t60 -c1");
  slurm.submit("plain");
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(3), split("mixed+0 mixed+1 plain"));
}

TEST_F(Reserve, KeepsCpusFreeFromTheMomentOfSubmission) {
  Cluster slurm(
      {.rules = by_account(four_to_one + "compute_reservation = 50;"), .nodes = {"CPUs=8"}});
  slurm.submit("a", "-Aa -a1-20");
  EXPECT_EQ(slurm.starts(4), split("a_1 a_2 a_3 a_4"));

  slurm.submit("late", "-Aa");
  slurm.submit("whole", "-Aa --exclusive");
  const Daemon interactive(split("srun -Aa -Jinteractive true"), slurm.environment(),
                           slurm.path("srun.out"));
  slurm.wait_until("srun's job",
                   [&] { return !slurm.run(split("squeue -h -ninteractive")).empty(); });
  EXPECT_EQ(slurm.starts(0), Words{});
  EXPECT_EQ(slurm.run(split("squeue -h -ninteractive -o%T")), "PENDING");
  EXPECT_TRUE(has(slurm.field("late", "system_comment"), "runorder: reserve"));

  // With two shares active, a quarter stays free.
  slurm.submit("b", "-Ab");
  EXPECT_EQ(slurm.starts(2), split("b a_5"));
}

TEST_F(Reserve, IsNeitherInReservedNodesNorTakenByARangeOfNodes) {
  Cluster slurm(
      {.rules = by_account("compute_reservation = 50;"), .nodes = {"CPUs=2", "CPUs=2", "CPUs=4"}});
  slurm.run(split("scontrol create reservation start=now duration=60 user=daemon nodes=n3"));
  slurm.submit("range", "-N1-2");
  EXPECT_EQ(slurm.starts(1), Words{"range"});
  slurm.submit("more");
  EXPECT_EQ(slurm.starts(0), Words{});

  slurm.run({"scancel", slurm.id("more")});
  slurm.cancel("range");
  slurm.submit("greedy", "-N1-2 -c2");
  EXPECT_EQ(slurm.starts(0), Words{});
}

TEST_F(Reserve, IsNotTakenByWholeNodeJobsThatCameWhileTheNodesWereDrained) {
  Cluster slurm({.rules = by_account("compute_reservation = 25;"), .nodes = {"CPUs=4", "CPUs=4"}});
  slurm.run(split("scontrol update node=n[1-2] state=drain reason=test"));
  slurm.submit("many", "--exclusive -a1-520");
  slurm.run({"scontrol", "update", "job=" + slurm.id("many") + "_[1-519]", "comment=split"});
  slurm.settle();
  slurm.run(split("scontrol update node=n[1-2] state=resume"));
  EXPECT_EQ(slurm.starts(1).size(), 1);
}

TEST_F(Strict, AJobIsNotOverdueForTheTimeThatItsDependencyTook) {
  Cluster slurm({.rules = "strict_ordering = true; max_wait_seconds = 8;"});
  slurm.occupy("gate", "-c4");
  slurm.submit("dependent", "-c4 -dafterany:" + slurm.id("gate"));
  const std::time_t submitted = std::time(nullptr);
  slurm.wait_until("the longest wait", [&] { return std::time(nullptr) > submitted + 8; });
  slurm.submit("urgent", "-c4 --nice=-10");
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(1), Words{"urgent"});
}

TEST_F(Order, AQueueThatIsClosedInThisPeriodStartsNothing) {
  Cluster slurm({.rules = R"(queues = ( { name = "Q2"; hours = "non_prime"; } );)"});
  slurm.submit("night", "-pQ2");
  slurm.submit("day");
  EXPECT_EQ(slurm.starts(1), Words{"day"});
  EXPECT_TRUE(has(slurm.field("night", "system_comment"), "non_prime_only"));
  slurm.write_rules("");
  slurm.reconfigure();
  EXPECT_EQ(slurm.starts(1), Words{"night"});
}

}  // namespace
}  // namespace runorder::test_slurm
