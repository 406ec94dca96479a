// Usage, rules and holds across reconfiguration, restarts, failover and rollback.

#include <unistd.h>

#include <csignal>

#include "tests/slurm/cluster/sandbox.h"
#include "tests/slurm/live/live.h"
#include "tests/slurm/live/usage.h"

namespace runorder::test_slurm {
namespace {

using Usage = Live;
using Rules = Live;
using Leaving = Live;

void expect_b_before_a(Cluster& slurm) {
  slurm.occupy("gate", "-c4 -Aother");
  slurm.submit("a", "-c4 -Aa");
  slurm.submit("b", "-c4 -Ab");
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(1), Words{"b"});
}

std::string tree_with_room_for_others() {
  std::string rules = billing_tree;
  return rules.insert(rules.find("tree = ("), "unknown_shares = 1; ");
}

TEST_F(Usage, IsBillingAndSurvivesReconfigureRestartAndCrash) {
  Cluster slurm({.rules = tree_with_room_for_others(),
                 .partitions = {"Q1", "dear TRESBillingWeights=CPU=10"}});
  slurm.occupy("brief", "-Aa -pdear -c2 --export=SECONDS_TO_RUN=0");
  slurm.wait_until("the brief job's end",
                   [&] { return slurm.field("brief", "StateCompact") == "CD"; });
  const double brief = 20 * seconds_run(slurm, "brief");
  slurm.wait_until("its usage to be saved", [&] { return saved_usage(slurm, "a") >= brief; });
  EXPECT_EQ(saved_usage(slurm, "a"), brief);

  slurm.occupy("long", "-Aa -c3");
  slurm.reconfigure();
  slurm.stop_controller(SIGTERM);
  slurm.start_controller();
  slurm.settle();
  slurm.stop_controller(SIGKILL);
  slurm.start_controller();
  slurm.cancel("long");
  const double all = brief + 3 * seconds_run(slurm, "long");
  slurm.wait_until("all usage to be saved", [&] { return saved_usage(slurm, "a") >= all; });
  EXPECT_EQ(saved_usage(slurm, "a"), all);
  expect_b_before_a(slurm);
}

TEST_F(Usage, EachRunOfARequeuedJobIsChargedAndItQueuesAgain) {
  Cluster slurm({.rules = "strict_ordering = true;" + billing_tree});
  slurm.occupy("job", "-Aa -c4");
  const double first_start = std::stod(slurm.field("job", "StartTime"));
  slurm.run({"scontrol", "requeue", slurm.id("job")});
  slurm.wait_until("the requeue", [&] { return slurm.field("job", "StateCompact") == "PD"; });
  const double requeued = std::stod(slurm.field("job", "SubmitTime"));
  // It waits out Slurm's pause after a requeue, and meanwhile blocks nobody.
  slurm.occupy("other", "-Ab");
  slurm.wait_until("the first run's usage", [&] { return saved_usage(slurm, "a") > 0; });
  const double first = saved_usage(slurm, "a");
  EXPECT_LE(first, 4 * (requeued - first_start + 1));

  slurm.cancel("other");
  slurm.run({"scontrol", "update", "job=" + slurm.id("job"), "StartTime=now"});
  EXPECT_EQ(slurm.starts(1), Words{"job"});
  slurm.run({"scancel", slurm.id("job")});
  const double both = first + 4 * seconds_run(slurm, "job");
  slurm.wait_until("both runs' usage", [&] { return saved_usage(slurm, "a") >= both; });
  EXPECT_LE(saved_usage(slurm, "a"), 4 * (requeued - first_start + 1) + both - first);
}

TEST_F(Usage, SurvivesFailover) {
  if (!has_private_network()) GTEST_SKIP() << "a second controller needs a host name of its own";
  Cluster slurm({.rules = tree_with_room_for_others(),
                 .settings = {{"SlurmctldTimeout", "10"}},
                 .backup = true});
  slurm.occupy("first", "-Aa -c4");
  slurm.cancel("first");
  const double used = 4 * seconds_run(slurm, "first");
  slurm.wait_until("its usage to be saved", [&] { return saved_usage(slurm, "a") >= used; });
  slurm.take_over();
  expect_b_before_a(slurm);
  EXPECT_EQ(saved_usage(slurm, "a"), used);
}

TEST_F(Rules, ABadFileLeavesTheOldOnesInForceEvenAfterARestart) {
  Cluster slurm({.nodes = {"CPUs=2"}});
  slurm.write_rules("round_robin = true;");
  slurm.reconfigure();
  slurm.write_rules("\nround_robbin = false;");
  slurm.reconfigure();
  EXPECT_TRUE(has(slurm.log(), "runorder.conf:2: unknown key"));
  slurm.stop_controller(SIGTERM);
  slurm.start_controller();

  slurm.occupy("gate", "-c2");
  for (const char* job : {"A1", "A2"}) slurm.submit(job, "-pQ1");
  slurm.submit("B1", "-pQ2");
  slurm.settle();
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(2), split("A1 B1"));

  slurm.write_rules("sort_keys = [\"ncpus high\"];");
  slurm.reconfigure();
  slurm.submit("wide", "-c2");
  slurm.settle();
  slurm.run({"scancel", slurm.id("A1"), slurm.id("B1")});
  EXPECT_EQ(slurm.starts(1), Words{"wide"});
}

TEST_F(Rules, WithNoGoodFileJobsStillRunAndBadSettingsAreNamed) {
  Cluster slurm({.rules = "strict_ordering = maybe;",
                 .settings = {{"SchedulerParameters", "sched_interval=1,bf_interval=1"}}});
  EXPECT_TRUE(has(slurm.log(), "first come, first served"));
  slurm.occupy("job", "");
  slurm.write_rules("strict_ordering = true; backfill_depth = 2;");
  slurm.reconfigure();
  slurm.settle();
  EXPECT_TRUE(has(slurm.log(), "error: runorder: without defer"));
  EXPECT_TRUE(has(slurm.log(),
                  "set SchedulerParameters=sched_interval=1,bf_interval=1,"
                  "bf_min_prio_reserve=2000000000,defer"));
}

TEST_F(Rules, NobodyGainsByInventingOrBorrowingAnAccount) {
  if (getuid() != 0) GTEST_SKIP() << "only root can submit for a second user";
  Cluster slurm({.rules = by_account(R"(share_decay_seconds = 0;
                   shares = ( { id = "ops"; weight_factor = 0.01; users = ["daemon"]; } );)")});
  slurm.occupy("gate", "-c4");
  for (const std::string account : {"x", "y", "z", "ops"}) {
    for (int job = 0; job < 2; ++job) slurm.submit("greedy", "-A" + account);
  }
  slurm.submit("modest", "--uid=bin -a1-4");
  slurm.settle();
  slurm.cancel("gate");
  const Words started = slurm.starts(4);
  EXPECT_EQ(std::ranges::count_if(
                started, [](const std::string& name) { return name.starts_with("modest"); }),
            2)
      << testing::PrintToString(started);
}

void leave_for_multifactor(int signal) {
  Cluster slurm({.rules = "strict_ordering = true;"});
  slurm.occupy("busy", "-c2");
  slurm.submit("wide", "-c4");
  slurm.submit("behind", "-t1 -pQ1,Q2");
  slurm.submit("later", "--begin=now+1hour");
  slurm.submit("moved");
  slurm.settle();
  slurm.run({"scontrol", "update", "job=" + slurm.id("moved"), "StartTime=now+2hours"});
  const Words begin_times{slurm.field("later", "EligibleTime"),
                          slurm.field("moved", "EligibleTime")};
  const auto current = [&] {
    return Words{slurm.field("later", "EligibleTime"), slurm.field("moved", "EligibleTime")};
  };
  EXPECT_GT(std::stoll(begin_times[1]), std::time(nullptr) + 3600);

  slurm.reconfigure();
  slurm.stop_controller(SIGTERM);
  slurm.start_controller();
  EXPECT_EQ(slurm.starts(0), Words{});
  slurm.stop_controller(signal);

  slurm.set("PriorityType", "priority/multifactor");
  slurm.set("SchedulerParameters", "sched_interval=1,bf_interval=1");
  slurm.start_controller();
  if (signal == SIGTERM) {
    EXPECT_FALSE(has(slurm.field("behind", "system_comment"), "runorder"));
  }
  EXPECT_EQ(slurm.starts(1), Words{"behind"});
  EXPECT_EQ(current(), begin_times);
  // Our priorities are gone too, or old jobs would outrank new ones for ever.
  EXPECT_LT(std::stoll(slurm.field("wide", "PriorityLong")), 1'000'000'000);
}

TEST_F(Leaving, AfterACleanStop) { leave_for_multifactor(SIGTERM); }

TEST_F(Leaving, AfterACrashTheHoldsLapse) { leave_for_multifactor(SIGKILL); }

TEST_F(Rules, AJobIsHeldBackOnceItsOwnBeginTimeComesButNeverStartsBeforeIt) {
  Cluster slurm({.rules = "strict_ordering = true;"});
  slurm.occupy("busy", "-c2");
  slurm.submit("wide", "-c4");
  slurm.submit("soon", "-t1 --begin=now+6");
  const std::time_t submitted = std::time(nullptr);
  slurm.wait_until("its begin time", [&] { return std::time(nullptr) > submitted + 6; });
  EXPECT_EQ(slurm.starts(0), Words{});
  slurm.cancel("wide");
  EXPECT_EQ(slurm.starts(1), Words{"soon"});
  EXPECT_GE(std::stoll(slurm.field("soon", "EligibleTime")),
            std::stoll(slurm.field("soon", "SubmitTime")) + 3);
}

}  // namespace
}  // namespace runorder::test_slurm
