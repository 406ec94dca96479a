// Usage is charged once, for both kinds of policy, whoever else uses the ledger.
#include <filesystem>

#include "tests/abi/site.h"
#include "tests/support/library.h"

namespace runorder::test_support {
namespace {

class Charging : public testing::TestWithParam<bool> {
 protected:
  static std::string config() { return GetParam() ? tree_policy() : flat_policy(); }

  // One process for one cycle, in which ann's 2-CPU job has been running since t0.
  void cycle_process(std::int64_t now) const {
    Site site(config(), ledger);
    site.running("a", "ann", 2, t0);
    site.run_and_save(now);
  }
  runorder_share stored(std::string_view share, std::int64_t now = t0 + hour) const {
    return Site(config(), ledger, RUNORDER_OPEN_READ_ONLY).share(share, now);
  }
  void administer(const char* share, double history, std::int64_t now) const {
    Site administrator(config(), ledger);
    administrator.set_usage(share, history, now);
    administrator.instance.save();
  }

  const host::Library library = load_library();  // loading it for each site would be slow
  TempFolder folder;
  std::string ledger = folder.path("usage.db");
};

INSTANTIATE_TEST_SUITE_P(, Charging, testing::Bool(),
                         [](const auto& kind) { return kind.param ? "Tree" : "Flat"; });

TEST_P(Charging, RestartsAndRepeatedCyclesChargeOnce) {
  for (const int second : {10, 10, 50, 50, 50, 100}) cycle_process(t0 + second);
  EXPECT_EQ(stored("ann").total, 200);
}

TEST_P(Charging, ARestartChangesNoFigure) {
  Site unbroken(config());
  unbroken.running("a", "ann", 2, t0);
  for (std::int64_t now = t0; now <= t0 + 9 * day; now += 9 * hour) {
    unbroken.run(now);
    cycle_process(now);
  }
  EXPECT_GT(stored("ann", t0 + 9 * day).history, 0);
  EXPECT_DOUBLE_EQ(stored("ann", t0 + 9 * day).history, unbroken.share("ann").history);
}

TEST_P(Charging, JobsBetweenTwoCyclesAndRequeuedJobsAreChargedOnce) {
  cycle_process(t0);
  for (const int second : {100, 200}) {
    Site site(config(), ledger);
    site.finished("short", "bob", 3, t0 + 10, t0 + 20);
    site.finished("requeued", "cy", 1, t0 + 10, t0 + 40);
    site.running("requeued", "cy", 1, t0 + 90);
    site.run_and_save(t0 + second);
  }
  EXPECT_EQ(stored("bob").total, 30);
  EXPECT_EQ(stored("cy").total, 30 + 110);
}

TEST_P(Charging, AClockThatStepsBackChargesNothingTwice) {
  for (const int second : {100, 40, 70, 100, 150}) cycle_process(t0 + second);
  EXPECT_EQ(stored("ann").total, 300);
}

TEST_P(Charging, ChargingGoesOnAfterAClockHasJumpedAheadAndBack) {
  Site(config(), ledger).run_and_save(t0 + 3650 * day);
  for (int minute = 0; minute <= 30; ++minute) cycle_process(t0 + minute * 60);
  EXPECT_GT(stored("ann").history, 0);
  EXPECT_LE(stored("ann").total, 2 * 30 * 60);
}

TEST_P(Charging, TwoHostsWatchingTheSameJobsChargeOnce) {
  Site first(config(), ledger);
  Site second(config(), ledger);
  first.running("a", "ann", 2, t0);
  second.running("a", "ann", 2, t0);
  first.run(t0 + 50);
  second.run(t0 + 60);
  second.instance.save();
  first.instance.save();
  EXPECT_EQ(stored("ann").total, 120);
  first.run_and_save(t0 + 100);
  second.run_and_save(t0 + 90);
  second.run_and_save(t0 + 110);
  EXPECT_EQ(stored("ann").total, 220);
}

TEST_P(Charging, AHostKeepsWhatOnlyAnotherHasSeen) {
  Site late(config(), ledger);
  cycle_process(t0 + 100);
  late.finished("b", "bob", 1, t0, t0 + 30);
  late.run_and_save(t0 + 100);
  EXPECT_EQ(stored("ann").total, 200);
  EXPECT_EQ(stored("bob").total, 30);
}

TEST_P(Charging, ARunningHostTakesUpASetAndLosesNothing) {
  Site host(config(), ledger);
  host.running("a", "ann", 2, t0);
  host.running("b", "bob", 1, t0);
  host.run_and_save(t0 + 100);
  host.run(t0 + 110);
  administer("ann", 5000, t0 + 105);
  host.instance.save();
  EXPECT_NEAR(host.share("ann").history, 5020, 0.1);
  EXPECT_EQ(host.share("bob").total, 110);
  host.run_and_save(t0 + 120);
  EXPECT_NEAR(stored("ann", t0 + 120).history, 5040, 0.2);
  EXPECT_EQ(stored("bob").total, 120);
}

TEST_P(Charging, ASetSurvivesASaveOfTheHostsThatCameFirst) {
  cycle_process(t0 + 100);
  Site administrator(config(), ledger);
  administrator.set_usage("ann", 7, t0 + 100);
  cycle_process(t0 + 110);
  administrator.instance.save();
  EXPECT_NEAR(stored("ann", t0 + 110).history, 27, 0.01);
  cycle_process(t0 + 120);
  EXPECT_NEAR(stored("ann", t0 + 120).history, 47, 0.01);
}

TEST_P(Charging, ARunningHostTakesUpAResetAndThenASet) {
  Site host(config(), ledger);
  host.finished("a", "ann", 2, t0, t0 + 50);
  host.run_and_save(t0 + 100);
  administer(nullptr, 0, t0 + 100);
  host.run_and_save(t0 + 110);
  EXPECT_EQ(host.share("ann").history, 0);
  administer("ann", 9, t0 + 110);
  host.instance.save();
  EXPECT_NEAR(host.share("ann").history, 9, 0.01);
}

TEST_P(Charging, ChangesApplyAllOrNone) {
  Site site(config(), ledger);
  for (const runorder_usage_change bad : {runorder_usage_change{"p", "bob", -1},
                                          {"p", "bob", 1e31},
                                          {"p", nullptr, 1},
                                          {"other", "bob", 1},
                                          {nullptr, "bob", 1}}) {
    const std::vector<runorder_usage_change> changes{{"p", "ann", 5}, bad};
    EXPECT_TRUE(fails([&] { site.instance.set_usage(t0, changes); }, RUNORDER_BAD_CALL, ""));
    EXPECT_EQ(site.share("ann").history, 0);
  }
}

TEST_P(Charging, TheLedgerGrowsWithSharesNotWithJobs) {
  Site site(config(), ledger);
  std::uintmax_t size_after_a_week = 0;
  for (std::int64_t step = 1; step <= 60; ++step) {
    const std::int64_t now = t0 + step * day;
    site.remove_jobs();
    for (int job = 0; job < 200; ++job) {
      site.finished(std::to_string(step * 1000 + job), std::to_string(job % 10), 1, now - day, now);
    }
    site.run_and_save(now);
    if (step == 10) size_after_a_week = std::filesystem::file_size(ledger);
  }
  EXPECT_EQ(site.share("3").total, 20 * 60 * day);
  EXPECT_LE(std::filesystem::file_size(ledger), size_after_a_week + 2 * 4096);
}

TEST_P(Charging, AConfigurationWithoutThePolicyKeepsItsUsage) {
  cycle_process(t0 + 100);
  Site("", ledger).run_and_save(t0 + 200);
  Site(GetParam() ? flat_policy() : tree_policy(), ledger).run_and_save(t0 + 200);
  EXPECT_EQ(stored("ann").total, 200);
}

TEST(Ledger, UsageDecaysWhileTheSchedulerIsDown) {
  const TempFolder folder;
  for (const auto& [config, later, left] :
       {std::tuple{tree_policy("decay_seconds = 100;"), 350, 100.0},
        std::tuple{flat_policy("share_decay_seconds = 1000;"), 750, 200.0}}) {
    const std::string ledger = folder.path(std::to_string(later));
    Site before(config, ledger);
    before.run(t0);
    before.set_usage("ann", 800, t0);
    before.instance.save();
    Site after(config, ledger);
    after.run(t0 + later);
    EXPECT_DOUBLE_EQ(after.share("ann").history, left);
  }
}

TEST(Ledger, ASetTakenUpAfterADecayIsDecayedOnce) {
  const TempFolder folder;
  const std::string config = tree_policy("decay_seconds = 100;");
  Site host(config, folder.path("db"));
  host.finished("b", "bob", 1, t0 - 40, t0);
  host.run_and_save(t0);
  Site administrator(config, folder.path("db"));
  administrator.set_usage("ann", 800, t0 + 90);
  administrator.instance.save();
  host.run_and_save(t0 + 110);
  EXPECT_EQ(host.share("ann").history, 400);
  EXPECT_EQ(host.share("bob").history, 20);
}

TEST(Ledger, RoundRobinResumesAfterARestart) {
  const TempFolder folder;
  Ids starts;
  for (int cycle = 0; cycle < 4; ++cycle) {
    Site site("round_robin = true; round_robin_resume = true;", folder.path("db"));
    site.set_cpus(1);
    site.queued("1");
    site.queued("2").queue = site.table.add_queue("q2");
    site.queued("3").queue = site.table.add_queue("q3");
    starts.push_back(site.run(t0 + cycle).at(0));
    site.instance.save();
  }
  EXPECT_EQ(starts, (Ids{"1", "2", "3", "1"}));
}

TEST(Ledger, RoundRobinResumesAfterTheFileIsMovedAway) {
  const TempFolder folder;
  Site site("round_robin = true; round_robin_resume = true;", folder.path("db"));
  site.set_cpus(1);
  site.queued("1");
  site.queued("2").queue = site.table.add_queue("q2");
  EXPECT_EQ(site.run(t0), Ids{"1"});
  site.instance.save();
  std::filesystem::remove(folder.path("db"));
  site.instance.save();
  EXPECT_EQ(site.run(t0 + 1), Ids{"2"});
}

TEST(Ledger, InitialUsageYieldsToStoredUsage) {
  const TempFolder folder;
  Site before(tree_policy(), folder.path("db"));
  before.running("a", "ann", 2, t0);
  before.run_and_save(t0 + 100);
  const std::string config = tree_policy(R"(decay_seconds = 0; tree = (
      { name = "ann"; shares = 1; initial_usage = 9000; },
      { name = "bob"; shares = 1; initial_usage = 50; } );)");
  Site after(config, folder.path("db"));
  EXPECT_EQ(after.share("ann").history, 200);
  EXPECT_EQ(after.share("bob").history, 0);
  EXPECT_EQ(Site(config, folder.path("new")).share("ann").history, 9000);
}

TEST(Ledger, AJobStaysSetAsideAfterARestart) {
  const TempFolder folder;
  const auto reason_at = [&](std::int64_t now) {
    Site site("set_aside_after = 2; set_aside_seconds = 600;", folder.path("db"));
    site.queued("bad").flags = RUNORDER_JOB_REJECT;
    site.run_and_save(now);
    return site.reason("bad");
  };
  EXPECT_EQ(reason_at(t0), "rejected");
  EXPECT_EQ(reason_at(t0 + 1), "rejected");
  EXPECT_EQ(reason_at(t0 + 2), "set_aside");
  EXPECT_EQ(reason_at(t0 + 700), "rejected");
}

TEST(Ledger, ThePathComesFromTheHostThenTheConfigurationThenTheDefault) {
  const TempFolder folder;
  host::InstanceOptions options{.config_path = folder.write("c", "state_file = \"configured\";"),
                                .state_path = folder.path("given"),
                                .default_state_path = folder.path("default")};
  EXPECT_EQ(Site(options).instance.state_path(), folder.path("given"));
  options.state_path = "";
  EXPECT_EQ(Site(options).instance.state_path(), folder.path("configured"));
  options.config_path = "";
  EXPECT_EQ(Site(options).instance.state_path(), folder.path("default"));
  options.flags = RUNORDER_OPEN_NO_STATE;
  EXPECT_EQ(Site(options).instance.state_path(), "");
}

}  // namespace
}  // namespace runorder::test_support
