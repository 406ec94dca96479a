#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/file.h>

#include <algorithm>
#include <map>

#include "hooks/common/instance.h"
#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/cycle/cycle.h"
#include "hooks/pbs/cycle/files.h"
#include "hooks/pbs/server/values.h"
#include "tests/pbs/live/live_pbs.h"
#include "tests/pbs/policies.h"
#include "tests/support/library.h"
#include "tests/support/text.h"

namespace runorder::live_pbs {
namespace {

using test_support::eight_to_one;
using test_support::half_reserved;
using test_support::policy;

using test_support::has;

void set_cpus(int count) { qmgr(fmt::format("set node pbs resources_available.ncpus={}", count)); }

void submit_many(int count, const std::string& user, int seconds = 1000) {
  for (int i = 0; i < count; ++i) submit(user, {}, seconds);
}

std::ptrdiff_t running(std::string_view user) {
  return std::ranges::count_if(jobs(), [&](const pbs::Record& job) {
    return job.get("job_state") == "R" && job.get("euser") == user;
  });
}

// The names of the jobs that the log shows as started, in order.
std::string starts_in(const std::string& log) {
  std::map<std::string, std::string, std::less<>> names;
  for (const pbs::Record& job : jobs()) names[job.name] = job.get("Job_Name");
  std::string starts;
  for (const std::string_view line : pbs::split(log, '\n')) {
    if (line.ends_with(";Job run")) starts += names[std::string(pbs::split(line, ';').at(4))] + " ";
  }
  return starts;
}

std::map<std::string, runorder_share> shares(const std::string& config) {
  host::Instance instance(test_support::load_library(),
                          {.config_path = config,
                           .state_path = home() + "/sched_priv/runorder/" + pbs::ledger_name,
                           .flags = RUNORDER_OPEN_READ_ONLY});
  std::map<std::string, runorder_share> listed;
  instance.list_shares(std::time(nullptr),
                       [&](const runorder_share& share) { listed[share.name] = share; });
  return listed;
}

class LivePbs : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    for (const char* queue : {"Q1", "Q2", "Q3"}) {
      qmgr(fmt::format("create queue {} queue_type=Execution,enabled=True,started=True", queue));
    }
  }

  void SetUp() override { stop_scheduling(); }

  void TearDown() override {
    stop_scheduling();
    Words ids;
    for (const pbs::Record& job : jobs()) {
      if (job.get("array_id").empty()) ids.push_back(job.name);
    }
    delete_jobs(ids);
    wait_until("the jobs to end", [] { return jobs().empty(); });
    uninstall();
    configure_pbs("");
  }

  // J1 to J9, three to a queue. One of the ten CPUs is taken, and `too_wide` wants them all.
  static void submit_the_manuals_example(int too_wide) {
    set_cpus(10);
    run({"qrun", submit("bob", {"-l", "walltime=3600"})});
    for (int job = 1; job <= 9; ++job) {
      submit("alice",
             {"-N", fmt::format("J{}", job), "-q", fmt::format("Q{}", (job + 2) / 3), "-l",
              fmt::format("ncpus={},walltime={}", job == too_wide ? 10 : 1, job == 9 ? 60 : 7200)});
    }
  }
};

TEST_F(LivePbs, TheManualsExampleGoesRoundTheQueues) {
  install("round_robin = true; strict_ordering = true;");
  submit_the_manuals_example(0);
  EXPECT_EQ(starts_in(run_cycle()), "J1 J4 J7 J2 J5 J8 J3 J6 J9 ");
}

TEST_F(LivePbs, WithoutStrictOrderingJ1IsPassedOver) {
  install("round_robin = true;");
  submit_the_manuals_example(1);
  EXPECT_EQ(starts_in(run_cycle()), "J4 J7 J2 J5 J8 J3 J6 J9 ");
}

TEST_F(LivePbs, WithStrictOrderingJ1StopsAllButBackfill) {
  install("round_robin = true; strict_ordering = true;");
  submit_the_manuals_example(1);
  EXPECT_EQ(starts_in(run_cycle()), "");
  install("round_robin = true; strict_ordering = true; backfill_depth = 1;");
  EXPECT_EQ(starts_in(run_cycle()), "J9 ");
}

TEST_F(LivePbs, WeightsSplitTheMachineEightToOne) {
  set_cpus(18);
  submit_many(20, "bob");
  submit_many(20, "alice");
  install(eight_to_one);
  run_cycle();
  EXPECT_EQ(running("alice"), 16);
  EXPECT_EQ(running("bob"), 2);
}

TEST_F(LivePbs, LargeArraysAreSplitEightToOneWithAndWithoutStrictOrdering) {
  set_cpus(0);
  submit("bob", {"-J", "1-1000", "-l", "walltime=2000"});
  submit("alice", {"-J", "1-1000", "-l", "walltime=2000"});
  int ninths = 0;
  for (const char* rules :
       {"", "strict_ordering = true; backfill_depth = 1;", "strict_ordering = true;"}) {
    set_cpus(9 * ++ninths);
    install(eight_to_one + rules);
    run_cycle();
    run_cycle();  // with no backfill, PBS stops at the first array that has had its turns
    EXPECT_EQ(running("alice"), 8 * ninths) << rules;
    EXPECT_EQ(running("bob"), ninths) << rules;
  }
}

TEST_F(LivePbs, HalfTheMachineIsKeptFromABurstAndAnArrayForANewcomer) {
  set_cpus(16);
  install(half_reserved);
  qmgr("set server scheduling=True");
  submit_many(5, "alice");
  submit("alice", {"-J", "1-1000"});
  submit_many(25, "alice");
  stop_scheduling();
  run_cycle();
  EXPECT_EQ(running("alice"), 8);
  submit_many(10, "bob");
  run_cycle();
  EXPECT_EQ(running("alice"), 8);
  EXPECT_EQ(running("bob"), 4);
}

TEST_F(LivePbs, JobsThatNoNodeSuitsDoNotKeepTheRestHeldBack) {
  set_cpus(4);
  install(half_reserved);
  for (int i = 0; i < 4; ++i) submit("alice", {"-l", "select=1:arch=vax"});
  submit_many(4, "alice");
  for (int i = 0; i < 3; ++i) run_cycle();
  EXPECT_EQ(running("alice"), 2);
}

TEST_F(LivePbs, AFloodOfShortJobsIsChargedInFullAndDoesNotShutOthersOut) {
  set_cpus(8);
  install(policy("share_decay_seconds = 3600;"));
  const std::int64_t began = std::time(nullptr);
  submit_many(40, "alice", 1);
  submit("alice", {"-J", "1-40"}, 1);
  qmgr("set server scheduling=True");
  wait_until("the flood to begin", [] { return jobs().size() < 35; });
  const std::string late = submit("bob", {}, 1);
  wait_until("the flood to end", [] { return jobs().empty(); });
  stop_scheduling();
  const std::int64_t ended = std::time(nullptr);
  wait_until("the next second", [&] { return std::time(nullptr) > ended; });
  run_cycle();

  std::map<std::string, double> used;
  std::vector<std::int64_t> alices_starts;
  std::int64_t bobs_start = 0;
  const pbs::RecordVisitor count = [&](const pbs::Record& job) {
    const std::int64_t start = pbs::parse_integer(job.get("stime")).value_or(0);
    if (start < began || job.get("array") == "True") return;
    const std::int64_t end = pbs::parse_integer(job.get("obittime")).value();
    used[std::string(job.get("euser"))] +=
        static_cast<double>(std::max<std::int64_t>(end - start, 1));
    (job.name == late ? bobs_start : alices_starts.emplace_back()) = start;
  };
  pbs::Connection connection(pbs::read_pbs_conf());
  std::string subjobs;
  connection.jobs_ended_since(began, {}, [&](const pbs::Record& job) {
    if (job.get("array_indices_submitted") == "1-40") subjobs = pbs::subjob_id(job.name, "1-40");
    count(job);
  });
  connection.jobs_named(subjobs, {}, count);
  ASSERT_EQ(alices_starts.size(), 80U);
  EXPECT_GE(std::ranges::count_if(alices_starts, [&](auto start) { return start > bobs_start; }),
            40);
  EXPECT_EQ(shares(config_path())["alice"].total, used["alice"]);
  EXPECT_EQ(shares(config_path())["bob"].total, used["bob"]);
}

TEST_F(LivePbs, HeldWaitingDependentRoutedAndMultiChunkJobs) {
  set_cpus(4);
  qmgr("create queue feed queue_type=Route,route_destinations=Q1,enabled=True,started=True");
  install(R"(sort_keys = [ "ncpus HIGH" ];)");
  const std::string held = submit("alice", {"-N", "held", "-h", "-l", "ncpus=4"});
  submit("alice", {"-N", "waiting", "-a", "206801010000", "-l", "ncpus=4"});
  submit("alice", {"-N", "dependent", "-W", "depend=afterok:" + held, "-l", "ncpus=4"});
  submit("alice", {"-N", "routed", "-q", "feed"});
  submit("alice", {"-N", "narrower", "-l", "ncpus=2"});
  submit("alice", {"-N", "chunks", "-l", "select=2:ncpus=1:mem=10mb+1:ncpus=1"});
  const std::string snapshot = run({test_support::build_path("bin/runorder"), "snapshot", "pbs"});
  const auto order =
      test_support::run_runorder({"order", "--config", config_path(), "-"}, {.input = snapshot});
  EXPECT_TRUE(order.status == 0 && has(order.out, held)) << order;
  EXPECT_EQ(starts_in(run_cycle()), "chunks routed ");
}

TEST_F(LivePbs, AJobThatMayBeRoutedToAnotherServerCarriesNothingOfOurs) {
  qmgr("create queue away queue_type=Route,route_destinations=Q1@pbs.example,enabled=True");
  qmgr("create queue via queue_type=Route,route_destinations=away,enabled=True");
  qmgr("create queue local queue_type=Route,route_destinations=Q1,enabled=True");
  install("");
  for (const char* queue : {"away", "via", "local"}) submit("alice", {"-q", queue});
  const auto marks = [&] {
    std::string text;
    for (const pbs::Record& job : jobs()) {
      text += std::string(job.get("Resource_List", "runorder_go")) +
              std::string(job.get("Resource_List", "runorder_rank")) + ";";
    }
    return text;
  };
  EXPECT_EQ(marks(), ";;False;");
  run_cycle();
  EXPECT_EQ(marks().substr(0, 2), ";;");
}

TEST_F(LivePbs, UsersCannotSetOurResources) {
  install("");
  const std::string id = submit("alice", {});
  for (const char* request :
       {"runorder_rank=99", "runorder_go=True", "runorder_go=", "runorder_cap=9/9"}) {
    EXPECT_NE(run_as("alice", {"qalter", "-l", request, id}).status, 0) << request;
    // Refused, unless our hook has overwritten it first.
    run_as("alice", {"qsub", "-f", "-l", request, "--", "/bin/true"});
  }
  run_as("alice", {"qsub", "-f", "-l", "select=1:runorder_rank=99", "--", "/bin/true"});
  for (const pbs::Record& job : jobs()) {
    EXPECT_EQ(job.get("Resource_List", "runorder_go"), "False");
    EXPECT_EQ(job.get("Resource_List", "runorder_rank"), "");
    EXPECT_EQ(job.get("Resource_List", "runorder_cap"), "");
  }
  EXPECT_EQ(run_as("alice", {"qalter", "-l", "walltime=99", id}).status, 0);
}

TEST_F(LivePbs, WithABadConfigurationPbsGoesOnAndTheLogSaysWhy) {
  set_cpus(8);
  install(half_reserved);
  submit("alice", {"-J", "1-6"});
  submit_many(2, "alice");
  run_cycle();
  ASSERT_EQ(running("alice"), 4);
  pbs::replace_file(config_path(), "round_robbin = true;", std::filesystem::perms{0644});
  const std::string log = run_cycle();
  EXPECT_TRUE(has(log, "runorder.conf:1:") && has(log, "no job is held back")) << log;
  EXPECT_EQ(running("alice"), 8);
}

TEST_F(LivePbs, AProgramThatHangsCostsItsTimeLimitAndHoldsNothingBack) {
  set_cpus(4);
  qmgr("set sched server_dyn_res_alarm=6");
  install(half_reserved);
  submit_many(4, "alice");
  run_cycle();
  ASSERT_EQ(running("alice"), 2);
  // The next run waits for this lock.
  const pbs::FileDescriptor folder(home() + "/sched_priv/runorder", O_RDONLY);
  ASSERT_EQ(flock(folder.get(), LOCK_EX), 0);
  const std::string log = run_cycle();
  EXPECT_TRUE(has(log, "it took more than 4 s")) << log;
  EXPECT_EQ(running("alice"), 4);
  qmgr("unset sched server_dyn_res_alarm");
}

TEST_F(LivePbs, InstallCarriesRulesAndUsageOverAndUninstallRestoresAll) {
  set_cpus(1);
  configure_pbs("fair_share: true ALL\nunknown_shares: 10\n");
  pbs::replace_file(home() + "/sched_priv/resource_group", "alice 1 root 10\nbob 2 root 10\n",
                    std::filesystem::perms{0644});
  run({"pbsfs", "-s", "alice", "5000"});
  qmgr("set server job_sort_formula='ncpus * 2'");
  const auto settings = [] {
    return run({"qmgr", "-c", "print server"}) + run({"qmgr", "-c", "print hook"}) +
           test_support::read_file(home() + "/sched_priv/sched_config");
  };
  const auto without_resources = [](const std::string& text) {
    return text.substr(text.find("create queue"));
  };
  const std::string before = without_resources(settings());
  submit("alice", {"-N", "heavy"});
  submit("bob", {"-N", "light"});

  install_carrying_over();
  const std::string installed = settings();
  install_carrying_over();
  EXPECT_EQ(settings(), installed);
  EXPECT_NEAR(shares(home() + "/sched_priv/runorder/runorder.conf")["alice"].usage, 5000, 1);
  EXPECT_EQ(starts_in(run_cycle()), "light ");

  uninstall();
  uninstall();
  EXPECT_EQ(without_resources(settings()), before);
  set_cpus(2);
  const std::string log = run_cycle();
  EXPECT_EQ(starts_in(log), "heavy ");
  EXPECT_FALSE(has(log, "runorder")) << log;
  qmgr("unset server job_sort_formula");
}

}  // namespace
}  // namespace runorder::live_pbs
