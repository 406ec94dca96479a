#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "hooks/common/instance.h"
#include "hooks/pbs/cycle/memory.h"
#include "tests/pbs/policies.h"
#include "tests/pbs/stand_in/site.h"
#include "tests/support/library.h"

namespace runorder::stand_in {
namespace {

using test_support::eight_to_one;
using test_support::half_reserved;
using test_support::policy;

class PbsCycle : public testing::Test, public Site {
 protected:
  std::string attribute(const std::string& id, std::string_view name,
                        std::string_view resource = {}) {
    return std::string(get("job", id).get(name, resource));
  }

  bool logged(std::string_view text) const { return log.find(text) != std::string::npos; }

  // CPU-seconds in the ledger.
  double charged(std::string_view share) {
    host::Instance instance(test_support::load_library(),
                            {.config_path = settings.config,
                             .state_path = settings.folder / pbs::ledger_name,
                             .flags = RUNORDER_OPEN_READ_ONLY});
    double total = 0;
    instance.list_shares(now, [&](const runorder_share& listed) {
      if (listed.name == share) total = listed.total;
    });
    return total;
  }

  void submit_the_manuals_example() {
    reset(9);
    for (int job = 1; job <= 9; ++job) {
      const std::string queue = fmt::format("Q{}", (job + 2) / 3);
      if (job % 3 == 1) add("queue", queue, "queue_type=Execution started=True");
      submit(fmt::format("J{}", job), "alice", "queue=" + queue);
    }
  }
};

TEST_F(PbsCycle, OrdersTheCapturedServerAndLeavesIneligibleJobsAlone) {
  configure(R"(sort_keys = [ "walltime LOW" ];)");
  EXPECT_FALSE(order());
  const Ids ranked = by_rank();
  EXPECT_EQ(Ids(ranked.begin(), ranked.begin() + 3),
            (Ids{"95[].pbs.example", "88.pbs.example", "93.pbs.example"}));
  // Running, held, waiting, dependent, in a stopped queue and in a routing queue.
  for (const char* id : {"86", "89", "90", "91", "92", "94"}) {
    EXPECT_EQ(find(state["alter"], id + std::string(".pbs.example")), nullptr) << id;
  }
  EXPECT_EQ(attribute("87[].pbs.example", "max_run_subjobs"), "1");
  EXPECT_EQ(attribute("93.pbs.example", "Resource_List", "runorder_go"), "");
}

TEST_F(PbsCycle, RoundRobinPassesOverAJobThatDoesNotFit) {
  submit_the_manuals_example();
  set(get("job", "J1"), "Resource_List.ncpus=9");
  submit("busy", "bob", fmt::format("job_state=R stime={}", now));
  configure("round_robin = true;");
  EXPECT_EQ(cycle(), (Ids{"J4", "J7", "J2", "J5", "J8", "J3", "J6", "J9"}));
}

TEST_F(PbsCycle, StrictOrderIsLeftToAStrictPbsAndOtherwiseEnforcedByHolds) {
  submit_the_manuals_example();
  set(get("job", "J7"), "Resource_List.ncpus=9");
  set(server(), "backfill_depth=0");
  configure("round_robin = true; strict_ordering = true;");
  settings.pbs_is_strict = {true, true};
  EXPECT_FALSE(order());
  EXPECT_EQ(by_rank(), (Ids{"J1", "J4", "J7", "J2", "J5", "J8", "J3", "J6", "J9"}));
  settings.pbs_is_strict = {};
  EXPECT_EQ(cycle(), (Ids{"J1", "J4"}));
}

TEST_F(PbsCycle, ABlockedPoolDoesNotStopAStrictPbsBeforeAnotherPoolsJobs) {
  reset(2);
  add("queue", "gpu", "queue_type=Execution started=True");
  add("vnode", "gpu1", "state=job-busy queue=gpu resources_available.ncpus=1");
  submit("busy", "bob", fmt::format("queue=gpu job_state=R stime={}", now));
  submit("blocked", "alice", "queue=gpu");
  submit("free", "alice");
  set(server(), "backfill_depth=0");
  configure("strict_ordering = true;");
  settings.pbs_is_strict = {true, true};
  order();
  EXPECT_EQ(by_rank(), (Ids{"free", "blocked"}));
}

TEST_F(PbsCycle, RewritesOnlyAWindowAndThenOnlyWhatChanged) {
  reset(10);
  settings.window = 20;
  submit(200, "j", "alice");
  order();
  EXPECT_EQ(alterations(), 30U);
  order();
  EXPECT_EQ(alterations(), 0U);
  submit("urgent", "bob", "Priority=5");
  order();
  EXPECT_EQ(alterations(), 1U);
  EXPECT_EQ(by_rank().front(), "urgent");
}

TEST_F(PbsCycle, AJobThatFitsIsRankedHowFarBackItMayBe) {
  reset(4);
  settings.window = 2;
  submit("busy", "bob", fmt::format("job_state=R stime={} Resource_List.ncpus=3", now));
  submit(20, "wide", "alice", "Resource_List.ncpus=4 Priority=9");
  submit("older", "alice");
  submit("better", "alice", "Priority=1");
  EXPECT_EQ(cycle(), Ids{"better"});
}

TEST_F(PbsCycle, ARankThatSomeoneElseWroteIsCorrected) {
  reset(1);
  settings.window = 1;
  submit(5, "j", "alice");
  order();
  set(get("job", "j5"), "Resource_List.runorder_rank=9223372036854775807");
  set(get("job", "j1"), "Resource_List.runorder_go=True");
  order();
  EXPECT_EQ(by_rank(), (Ids{"j1", "j2", "j3", "j4", "j5"}));
  EXPECT_EQ(attribute("j1", "Resource_List", "runorder_go"), "");
}

TEST_F(PbsCycle, WeightsSplitTheMachineEightToOne) {
  reset(18);
  submit(30, "b", "bob");
  submit(30, "a", "alice");
  configure(eight_to_one);
  cycle();
  EXPECT_EQ(running("alice"), 16);
  EXPECT_EQ(running("bob"), 2);
}

TEST_F(PbsCycle, TheReserveHoldsBeyondTheWindowAndOpensForANewcomer) {
  reset(16);
  settings.window = 2;
  submit(40, "a", "alice");
  configure(half_reserved);
  EXPECT_EQ(cycle().size(), 8U);
  EXPECT_EQ(held_back().size(), 32U);
  EXPECT_EQ(cycle().size(), 0U);
  EXPECT_EQ(alterations(), 0U);
  submit(2, "b", "bob", "Resource_List.runorder_go=False");
  cycle();
  EXPECT_EQ(running("bob"), 2);
  EXPECT_EQ(running({}), 12);
}

TEST_F(PbsCycle, MarksThatDoNothingCostNoWrite) {
  reset(2);
  settings.window = 1;
  submit(20, "a", "alice", "Resource_List.runorder_go=False");
  EXPECT_FALSE(order());
  EXPECT_EQ(alterations(), 3U);
}

TEST_F(PbsCycle, UnseenJobsAreHeldOnlyWhileSomeQueueIsClosed) {
  reset(2);
  configure(R"(non_prime_queue_prefix = "np_";)");
  EXPECT_FALSE(order());
  add("queue", "np_night", "queue_type=Execution started=True");
  EXPECT_TRUE(order());
  submit("night", "alice", "queue=np_night");
  submit("day", "alice", "Resource_List.runorder_go=False");
  EXPECT_EQ(cycle(), Ids{"day"});
}

TEST_F(PbsCycle, MaxJobCheckHoldsNothingBack) {
  reset(2);
  submit(9, "j", "alice");
  configure("max_job_check = 3;");
  EXPECT_FALSE(order());
}

TEST_F(PbsCycle, ALargeArrayGetsItsShareAndNoMore) {
  reset(18);
  submit_array("1[]", "bob", 10'000);
  submit(30, "a", "alice");
  configure(eight_to_one);
  cycle();
  EXPECT_EQ(running("bob"), 2);
  EXPECT_EQ(running("alice"), 16);
}

TEST_F(PbsCycle, ALargeArrayStaysOutOfTheReserveAsItsSubjobsEnd) {
  reset(16);
  submit_array("1[]", "bob", 10'000);
  configure(half_reserved);
  for (int round = 0; round < 3; ++round) {
    const Ids started = cycle();
    EXPECT_EQ(running("bob"), 8);
    EXPECT_EQ(cycle(), Ids{});
    now += 10;
    finish(started.at(0));
  }
}

TEST_F(PbsCycle, TheOwnersLimitOnAnArrayIsKeptFollowedAndGivenBack) {
  reset(8);
  submit_array("1[]", "bob", 100, "max_run_subjobs=6");
  submit(9, "a", "alice");
  configure(policy(""));
  order();
  EXPECT_EQ(attribute("1[]", "max_run_subjobs"), "4");
  set(get("job", "1[]"), "max_run_subjobs=50");
  order();
  EXPECT_EQ(attribute("1[]", "max_run_subjobs"), "4");
  configure("");
  order();
  EXPECT_EQ(attribute("1[]", "max_run_subjobs"), "50");
  EXPECT_EQ(attribute("1[]", "Resource_List", "runorder_cap"), "");

  configure(policy(""));
  set(get("job", "1[]"), "max_run_subjobs=2");
  cycle();
  EXPECT_EQ(running("bob"), 2);
  EXPECT_EQ(running("alice"), 6);
}

TEST_F(PbsCycle, ACappedArrayLeavesTheBackfillSlotToTheTopJob) {
  reset(8);
  submit_array("1[]", "bob", 100, "Resource_List.walltime=60");
  submit(9, "a", "alice", "Resource_List.walltime=60 Resource_List.ncpus=3");
  settings.pbs_is_strict = {true, true};
  configure(policy("") + "strict_ordering = true; backfill_depth = 1;");
  order();
  EXPECT_EQ(attribute("1[]", "topjob_ineligible"), "True");
  configure("strict_ordering = true; backfill_depth = 1;");
  order();
  EXPECT_EQ(attribute("1[]", "topjob_ineligible"), "False");
}

TEST_F(PbsCycle, JobsAtARunLimitLeaveTheirRoomToOthers) {
  for (const char* limit :
       {"max_run=[u:PBS_GENERIC=9],[u:alice=2]", "max_run_res.ncpus=[g:few=2]"}) {
    reset(32);
    server() = {.name = "server"};
    set(server(), limit);
    submit(30, "a", "alice", "egroup=few");
    submit(9, "b", "bob");
    configure(eight_to_one);
    settings.window = 0;
    order();
    const Ids ranked = by_rank();
    const auto is_bobs = [](const std::string& id) { return id.starts_with('b'); };
    EXPECT_EQ(std::count_if(ranked.begin(), ranked.begin() + 11, is_bobs), 9) << limit;
    EXPECT_EQ(alterations(), 11U);
  }
}

TEST_F(PbsCycle, JobsThatPbsCannotPlaceDoNotKeepOthersHeldBack) {
  reset(16);
  submit(20, "stuck", "alice", "Resource_List.absent=1");
  submit(20, "fine", "alice");
  configure(half_reserved);
  for (int round = 0; round < 4; ++round) cycle();
  EXPECT_EQ(running("alice"), 8);
  // Once there is a place for them, they take their turn again.
  for (int job = 1; job <= 20; ++job)
    set(get("job", fmt::format("stuck{}", job)), "Resource_List.absent=");
  for (int job = 1; job <= 8; ++job) finish(fmt::format("fine{}", job));
  cycle();
  EXPECT_EQ(attribute("stuck1", "job_state"), "R");
  EXPECT_LE(running("alice"), 9);
}

TEST_F(PbsCycle, JobsAndSubjobsThatEndUnseenAreChargedOnce) {
  reset(4);
  configure(policy("share_decay_seconds = 3600;"));
  submit("short", "alice", "Resource_List.ncpus=2");
  submit_array("1[]", "bob", 3, "max_run_subjobs=2");
  ASSERT_EQ(cycle(), (Ids{"short", "1[1]", "1[2]"}));
  now += 10;
  for (const char* id : {"short", "1[1]"}) finish(id);
  submit("deleted", "carol", fmt::format("job_state=F history_timestamp={}", now));
  now += 5;
  ASSERT_EQ(cycle(), Ids{"1[3]"});
  now += 5;
  for (const char* id : {"1[2]", "1[3]", "1[]"}) finish(id);
  for (int round = 0; round < 3; ++round) {
    now += 1;
    if (round == 2) std::filesystem::remove(settings.folder / pbs::memory_name);
    order();
    EXPECT_EQ(charged("alice"), 20);
    EXPECT_EQ(charged("bob"), 10 + 20 + 5);
    EXPECT_EQ(charged("carol"), 0);
  }
}

TEST_F(PbsCycle, ASubjobThatEndsWhileACycleReadsIsChargedInFull) {
  reset(2);
  configure(policy("share_decay_seconds = 3600;"));
  submit_array("1[]", "bob", 3);
  ASSERT_EQ(cycle(), (Ids{"1[1]", "1[2]"}));
  finish("1[1]");  // within its first second
  order();
  now += 10;
  finish("1[2]");
  now -= 3;  // the cycle read the clock before the server answered
  order();
  for (int round = 0; round < 2; ++round) {
    now += 100;
    order();
    EXPECT_EQ(charged("bob"), 1 + 10);
  }
}

TEST_F(PbsCycle, MetricsThatCannotBeWrittenDoNotMakeTheHistoryBeReadAgain) {
  reset(1);
  configure("metrics_file = \"missing/runorder.prom\";" + policy("share_decay_seconds = 3600;"));
  order();
  EXPECT_TRUE(logged("runorder.prom")) << log;
  EXPECT_EQ(pbs::load_memory(settings.folder / pbs::memory_name, now).history.time, now);
}

TEST_F(PbsCycle, SubjobsDeletedBeforeTheyRanAreNotCharged) {
  reset(1);
  configure(policy("share_decay_seconds = 3600;"));
  submit_array("1[]", "bob", 500);
  cycle();
  now += 10;
  finish("1[1]");
  finish("1[]");
  now += 1;
  order();
  EXPECT_EQ(charged("bob"), 10);
}

TEST_F(PbsCycle, UsageFromAnOutageIsChargedAfterIt) {
  reset(1);
  configure(policy("share_decay_seconds = 604800;"));
  submit(2, "a", "alice");
  cycle();
  now += 100;
  finish("a1");
  schedule();
  now += 100;
  finish("a2");
  now += 86'400;
  order();
  EXPECT_EQ(charged("alice"), 200);
}

TEST_F(PbsCycle, AnInventedAccountIsNoNewShareAndAClosedOneCannotBeBorrowed) {
  reset(8);
  configure(policy(R"(share_by = "account";
      shares = ( { id = "ops"; weight_factor = 0.001; users = [ "carol" ]; } );)"));
  for (int job = 0; job < 8; ++job) {
    submit(fmt::format("a{}", job), "alice",
           fmt::format("Account_Name={}", job < 4 ? std::to_string(job) : "ops"));
  }
  submit(8, "b", "bob");
  cycle();
  EXPECT_EQ(running("alice"), 4);
}

TEST_F(PbsCycle, AbsurdRequestsAndNamesNeitherStopTheCycleNorEscapeTheReserve) {
  reset(8);
  configure(half_reserved);
  submit(9, "a", "alice",
         "Resource_List.walltime=99999999999:00:00 Resource_List.cput=1e300 "
         "Resource_List.mem=999999pb "
         "Resource_List.seats=1e300 Account_Name=" +
             std::string(5000, '\xff'));
  cycle();
  cycle();
  EXPECT_EQ(running("alice"), 4);
  const std::string snapshot = runorder({"snapshot", "pbs"}).out;
  const auto order = runorder({"order", "--config", settings.config, "-"}, snapshot);
  EXPECT_EQ(order.status, 0) << order;
}

TEST_F(PbsCycle, OtherSchedulersAndReservationsKeepTheirJobs) {
  reset(2);
  add("queue", "theirs", "queue_type=Execution started=True partition=two");
  add("queue", "R17", "queue_type=Execution started=True");
  submit(3, "t", "alice", "queue=theirs");
  submit(3, "r", "alice", "queue=R17");
  configure(half_reserved);
  order();
  EXPECT_EQ(alterations(), 0U);
}

TEST_F(PbsCycle, ARunOutOfTimeIsTakenUpByTheNext) {
  reset(3);
  for (int job = 1; job <= 3; ++job)
    submit(fmt::format("j{}", job), "alice", fmt::format("Priority={}", job));
  settings.deadline = {};
  order();
  EXPECT_TRUE(logged("out of time: 2 jobs are left")) << log;
  order();
  order();
  EXPECT_EQ(by_rank(), (Ids{"j3", "j2", "j1"}));
}

TEST_F(PbsCycle, AJobThatCannotBeReleasedOrResumedLiftsAllHolds) {
  reset(4);
  configure(half_reserved);
  submit(6, "a", "alice", "Resource_List.runorder_go=False");
  add("fault", "pbs_alterjob", "job=a1 error=15136");
  EXPECT_FALSE(order());
  EXPECT_TRUE(logged("cannot alter job a1")) << log;
  set(get("fault", "pbs_alterjob"), "error=15001");
  EXPECT_TRUE(order()) << "a job that has gone is no failure";
  set(get("job", "a1"), "job_state=S");
  EXPECT_FALSE(order());
  EXPECT_TRUE(logged("so that a1 can resume")) << log;
}

TEST_F(PbsCycle, ALastingWarningIsLoggedOnceAnHour) {
  set(server(), "job_sort_formula=ncpus");
  for (const auto& [seconds, is_logged] :
       {std::pair{0, true}, {1, false}, {1, false}, {3600, true}}) {
    now += seconds;
    order();
    EXPECT_EQ(logged("job_sort_formula overrides our order"), is_logged) << log;
  }
}

TEST_F(PbsCycle, AWarningWhoseFiguresChangeIsLoggedOnce) {
  reset(1);
  configure(R"x(formula = "1 / (ncpus - 1)";)x");
  for (const bool is_first : {true, false}) {
    submit(is_first ? "1" : "2", "alice");
    order();
    EXPECT_EQ(logged("the formula has no value"), is_first) << log;
  }
}

TEST_F(PbsCycle, OrderingGoesOnWithNoHistoryNoLedgerAndADamagedMemory) {
  reset(2);
  configure(eight_to_one);
  submit(2, "b", "bob");
  submit(2, "a", "alice");
  set(server(), "job_history_enable=False");
  folder.write("ours/memory", "history x\noffer\n\xff\xfe");
  std::filesystem::create_directory(settings.folder / pbs::ledger_name);
  order();
  EXPECT_EQ(by_rank(), (Ids{"b1", "a1", "a2", "b2"}));
  EXPECT_TRUE(logged("job_history_enable") && logged("usage.db")) << log;
}

}  // namespace
}  // namespace runorder::stand_in
