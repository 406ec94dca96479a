#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "hooks/common/instance.h"
#include "hooks/pbs/server/values.h"
#include "tests/pbs/policies.h"
#include "tests/pbs/stand_in/site.h"
#include "tests/support/library.h"
#include "tests/support/text.h"

namespace runorder::stand_in {
namespace {

namespace fs = std::filesystem;
using test_support::Finished;
using test_support::read_file;

constexpr const char* site_config =
    "round_robin: True all\r\nstrict_ordering: True ALL\nfair_share: true ALL\n"
    "resources: \"ncpus, mem, host\"\nnode_sort_key: \"sort_priority HIGH\" ALL";

using test_support::has;

class PbsInstall : public testing::Test, public Site {
 protected:
  PbsInstall() {
    reset(8);
    state["resource"].clear();
    set(server(),
        "job_history_enable= job_history_duration= backfill_depth=3 job_sort_formula=ncpus*2");
    folder.write("home/sched_priv/sched_config", site_config);
    fs::copy(capture_path("resource_group"), sched_priv);
    folder.write("home/sched_priv/usage", "");
  }

  std::string sched_config() const { return read_file(sched_priv + "/sched_config"); }

  // All that an uninstall must bring back.
  std::string settings_in_force() {
    std::vector<std::string> lines;
    for (const char* kind : {"server", "sched", "resource", "hook"}) {
      for (const pbs::Record& record : state[kind]) {
        for (const auto& [name, resource, value] : record.attributes) {
          lines.push_back(record.name + ' ' + name + '.' + resource + '=' + value);
        }
      }
    }
    std::ranges::sort(lines);
    return testing::PrintToString(lines) + sched_config();
  }

  void succeed(const std::vector<std::string>& words) {
    const Finished finished = runorder(words);
    ASSERT_EQ(finished.status, 0) << finished;
  }

  // What the scheduler would read.
  std::string run_wrapper() { return run({"sh", "-c", "\"$0\" | cat", ours + "/cycle"}).out; }

  std::string scheduler_log() const {
    std::string text;
    for (const auto& entry : fs::directory_iterator(folder.path("home/sched_logs"))) {
      text += read_file(entry.path());
    }
    return text;
  }

  const std::string sched_priv = folder.path("home/sched_priv");
  const std::string ours = sched_priv + "/runorder";
};

TEST_F(PbsInstall, NothingChangesWithoutConfirmation) {
  const std::string before = settings_in_force();
  for (const char* answer : {"", "n\n", "\n"})
    EXPECT_EQ(runorder({"pbs", "install"}, answer).status, 1);
  const Finished shown = runorder({"pbs", "install", "--dry-run"});
  EXPECT_EQ(shown.status, 0) << shown;
  for (const char* change :
       {"create resource runorder_rank type=long,flag=r", "- fair_share: true ALL",
        "+ resources: \"runorder_go,ncpus", "unset server job_sort_formula"}) {
    EXPECT_TRUE(has(shown.out, change)) << change << shown;
  }
  EXPECT_EQ(settings_in_force(), before);
  EXPECT_FALSE(fs::exists(ours));
}

TEST_F(PbsInstall, CarriesOverTheRulesAndTheUsage) {
  ASSERT_EQ(runorder({"pbs", "install"}, "Yes\r\n").status, 0);
  host::Instance instance(test_support::load_library(), {.config_path = ours + "/runorder.conf",
                                                         .state_path = ours + "/usage.db",
                                                         .flags = RUNORDER_OPEN_READ_ONLY});
  const runorder_rules rules = instance.get_rules(now);
  EXPECT_TRUE(rules.round_robin == 1 && rules.strict_ordering == 1 && rules.fair_share == 1);
  EXPECT_EQ(rules.backfill_depth, 3);
  EXPECT_TRUE(has(read_file(ours + "/runorder.conf"), "ncpus*2"));
  std::map<std::string, double> usage;
  instance.list_shares(std::time(nullptr),
                       [&](const runorder_share& share) { usage[share.name] = share.usage; });
  EXPECT_EQ(server().get("job_history_duration"), "24:00:00");
  EXPECT_NEAR(usage["alice"], 7200, 1);
  EXPECT_NEAR(usage["carol"], 36'000, 1);
  EXPECT_TRUE(
      has(sched_config(), "\nstrict_ordering: True prime\nstrict_ordering: True non_prime\n"));
  EXPECT_EQ(server().get("job_sort_formula"), "");
}

TEST_F(PbsInstall, InstallAndUninstallCanBeRepeated) {
  const std::string before = settings_in_force();
  for (int round = 0; round < 2; ++round) {
    succeed({"pbs", "install", "--yes"});
    const std::string installed = settings_in_force();
    EXPECT_NE(installed, before);
    EXPECT_EQ(runorder({"pbs", "install"}).out, "Nothing to change.\n");
    configure("strict_ordering = true; backfill_depth = 7;");
    succeed({"pbs", "install", "--yes", "--config", settings.config});
    EXPECT_EQ(server().get("backfill_depth"), "7");
    succeed({"pbs", "uninstall", "--yes"});
    EXPECT_EQ(settings_in_force(), before);
    EXPECT_EQ(runorder({"pbs", "uninstall"}).out, "Nothing to change.\n");
  }
  EXPECT_TRUE(fs::exists(ours + ".uninstalled/usage.db"));
}

TEST_F(PbsInstall, AnInstallThatFailsHalfWayCanBeFinishedOrUndone) {
  const std::string before = settings_in_force();
  for (const char* directive : {"create", "import", "unset"}) {
    add("fault", "qmgr", std::string("directive=") + directive);
    const Finished failed = runorder({"pbs", "install", "--yes"});
    EXPECT_TRUE(failed.status == 1 && has(failed.err, "Unauthorized Request")) << failed;
    state["fault"].clear();
    if (directive != std::string("create")) {
      succeed({"pbs", "install", "--yes"});
      EXPECT_NE(get("hook", "runorder").get("script"), "");
      EXPECT_EQ(server().get("job_sort_formula"), "");
    }
    succeed({"pbs", "uninstall", "--yes"});
    EXPECT_EQ(settings_in_force(), before) << directive;
  }
}

TEST_F(PbsInstall, ABadOrExposedConfigurationIsRefusedBeforeAnyChange) {
  configure("round_robbin = true;");
  const std::vector<std::string> install{"pbs", "install", "--yes", "--config", settings.config};
  EXPECT_TRUE(has(runorder(install).err, "runorder.conf:1:"));
  configure("");
  fs::permissions(settings.config, fs::perms::others_write, fs::perm_options::add);
  EXPECT_TRUE(has(runorder(install).err, "chmod o-w"));
  EXPECT_FALSE(fs::exists(ours));
}

TEST_F(PbsInstall, PbsIsStrictInOnePeriodOnlyIfItsCalendarIsOurs) {
  folder.write("home/sched_priv/holidays",
               "YEAR 2027\nweekday 0600 1800\nsaturday none all\nsunday none all\n");
  const std::string rules = "strict_ordering = { prime = true; non_prime = false; };";
  configure(rules + "holidays = \"home/sched_priv/holidays\";");
  succeed({"pbs", "install", "--yes", "--config", settings.config});
  EXPECT_TRUE(
      has(sched_config(), "\nstrict_ordering: True prime\nstrict_ordering: False non_prime\n"));
  folder.write("other", "YEAR 2027\nweekday 0900 1700\n");
  configure(rules + "holidays = \"other\";");
  succeed({"pbs", "install", "--yes"});
  EXPECT_TRUE(has(sched_config(), "\nstrict_ordering: False prime\n"));
}

TEST_F(PbsInstall, AnUninstallFreesArraysAndLeavesResourcesThatJobsCarry) {
  configure(test_support::half_reserved);
  submit_array("1[]", "bob", 100, "max_run_subjobs=30");
  succeed({"pbs", "install", "--yes", "--config", settings.config});
  EXPECT_EQ(get("job", "1[]").get("max_run_subjobs"), "4");
  const Finished finished = runorder({"pbs", "uninstall", "--yes"});
  EXPECT_TRUE(finished.status == 0 && has(finished.err, "runorder_rank stays")) << finished;
  EXPECT_EQ(get("job", "1[]").get("max_run_subjobs"), "30");
}

class PbsFailure : public PbsInstall {
 protected:
  void SetUp() override {
    configure(test_support::half_reserved);
    submit_array("1[]", "bob", 100);
    // The path must reach the program as it is.
    settings.config = folder.write("it's $(a) \"b\".conf", test_support::half_reserved);
    succeed({"pbs", "install", "--yes", "--config", settings.config});
    ASSERT_EQ(run_wrapper(), "1\n") << scheduler_log();
  }

  void expect_failure(std::string_view why) {
    EXPECT_EQ(run_wrapper(), "0\n");
    const std::string text = scheduler_log();
    EXPECT_TRUE(has(text, why) && has(text, "no job is held back")) << text;
    for (const std::string_view line : pbs::split(text, '\n')) {
      EXPECT_TRUE(has(std::string(line), ";runorder;Sched;runorder;")) << line;
    }
  }
};

TEST_F(PbsFailure, ABadConfigurationFreesJobsAndArraysUntilItIsMended) {
  folder.write(fs::path(settings.config).filename().string(), "\nround_robbin = true;");
  expect_failure(".conf:2:");
  EXPECT_EQ(get("job", "1[]").get("max_run_subjobs"), "100");
  folder.write(fs::path(settings.config).filename().string(), test_support::half_reserved);
  EXPECT_EQ(run_wrapper(), "1\n");
}

TEST_F(PbsFailure, AServerThatFailsRefusesOrHasLostOurResources) {
  add("fault", "pbs_connect", "error=15010");
  expect_failure("cannot connect to the PBS server");
  state["fault"].clear();
  add("fault", "pbs_selstat", "error=15031");
  expect_failure("cannot read the jobs: refused by the stand-in");
  state["fault"].clear();
  state["resource"].clear();
  submit("new", "alice");
  expect_failure("run `runorder pbs install` again");
}

TEST_F(PbsFailure, ACrashOrAHang) {
  submit("new", "alice");
  add("fault", "pbs_alterjob", "does=crash");
  EXPECT_EQ(run_wrapper(), "0\n");
  EXPECT_TRUE(has(scheduler_log(), "it ended with status 137")) << scheduler_log();
  set(get("sched", "default"), "server_dyn_res_alarm=3");
  succeed({"pbs", "install", "--yes"});
  set(get("fault", "pbs_alterjob"), "does=hang job=new");
  EXPECT_EQ(run_wrapper(), "0\n");
  EXPECT_TRUE(has(scheduler_log(), "it took more than 2 s")) << scheduler_log();
}

}  // namespace
}  // namespace runorder::stand_in
