// Reload, the log and the metrics.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "tests/abi/site.h"
#include "tests/support/process.h"

namespace runorder::test_support {
namespace {

class Operation : public testing::Test {
 protected:
  host::InstanceOptions configured(const std::string& text) const {
    return {.config_path = folder.write("site.conf", text)};
  }
  void reload(Site& site, const std::string& text) const {
    folder.write("site.conf", text);
    site.instance.reload();
  }
  std::string file(std::string_view name) const { return read_file(folder.path(name)); }

  TempFolder folder;
  const std::string with_metrics = "metrics_file = \"runorder.prom\";" + flat_policy();
};

using Reload = Operation;
using Logging = Operation;
using Metrics = Operation;

TEST_F(Reload, AGoodOneChangesTheRulesAndKeepsTheUsage) {
  Site site(configured(flat_policy()));
  site.finished("old", "ann", 2, t0, t0 + 50);
  site.queued("a", "ann");
  site.queued("b", "bob");
  EXPECT_EQ(site.run(t0 + 50), (Ids{"b", "a"}));
  reload(site, "");
  EXPECT_EQ(site.run(t0 + 60), (Ids{"a", "b"}));
  reload(site, flat_policy());
  EXPECT_EQ(site.run(t0 + 70), (Ids{"b", "a"}));
  EXPECT_EQ(site.share("ann").total, 100);
}

TEST_F(Reload, ABadOrMissingFileChangesNothing) {
  Site site(configured("strict_ordering = true;"));
  site.queued("a");
  site.run(t0);
  EXPECT_TRUE(fails([&] { reload(site, "strict_ordering = false;\nholidays = \"none\";"); },
                    RUNORDER_BAD_CONFIG, "site.conf:2"));
  std::filesystem::remove(folder.path("site.conf"));
  EXPECT_TRUE(fails([&] { site.instance.reload(); }, RUNORDER_BAD_CONFIG, "site.conf"));
  EXPECT_EQ(site.instance.get_rules(t0).strict_ordering, 1);
  EXPECT_NE(site.why("a"), "");
  EXPECT_EQ(site.times_logged("site.conf:2"), 1U);
}

TEST_F(Reload, ANewLedgerGetsTheUsage) {
  Site site(configured("state_file = \"old.db\";" + tree_policy()));
  site.running("a", "ann", 2, t0);
  site.run_and_save(t0 + 50);
  reload(site, "state_file = \"new.db\";" + tree_policy());
  site.run_and_save(t0 + 100);
  EXPECT_EQ(Site(tree_policy(), folder.path("new.db")).share("ann").total, 200);
}

TEST_F(Reload, PathsSurviveAChangeOfWorkingDirectory) {
  configured("");
  const host::Library library(build_path("lib/librunorder.so"));
  in_child([&] {
    std::filesystem::current_path(folder.path());
    Site site(host::InstanceOptions{.config_path = "site.conf", .state_path = ":memory:"});
    std::filesystem::current_path("/");
    site.instance.reload();
    site.instance.save();
  });
  EXPECT_TRUE(exists(folder.path(":memory:")));
}

TEST_F(Logging, AFaultThatRecursIsLoggedOnce) {
  Site site("formula = \"1 / (ncpus - 1)\";" + flat_policy());
  site.queued("one cpu");
  site.queued("bad");
  site.run(t0 + 500, RUNORDER_MODE_FULL);
  for (int cycle = 1; cycle < 400; ++cycle) {
    site.job("bad").ncpus = -cycle;
    site.run(t0 + cycle);
  }
  EXPECT_EQ(site.times_logged("malformed job(s) set aside; the first is bad"), 1U);
  EXPECT_EQ(site.times_logged("formula has no value"), 1U);
  EXPECT_EQ(site.times_logged("clock is 499 s behind"), 1U);
  EXPECT_EQ(site.log.size(), 3U);
}

TEST_F(Logging, AProcessForEachCycleDoesNotFloodTheFile) {
  const std::string ledger = folder.write("db", "damaged");
  const auto cycle = [&] { Site(configured(R"(log_file = "log"; state_file = "db";)")).run(t0); };
  for (int process = 0; process < 5; ++process) cycle();
  const std::string line = file("log");
  EXPECT_EQ(std::ranges::count(line, '\n'), 1);
  EXPECT_TRUE(has(line, "Z error: usage ledger " + ledger));
  folder.write("log", "2001" + line.substr(4));
  cycle();
  EXPECT_EQ(std::ranges::count(file("log"), '\n'), 2);
}

TEST_F(Logging, FiguresThatChangeDoNotFloodTheFile) {
  const auto options =
      configured(R"x(log_file = "log"; formula = "1 / (ncpus - 1)";)x" + flat_policy());
  for (int process = 1; process < 5; ++process) {
    Site site(options);
    site.queued(std::to_string(process));
    site.queued("bad").ncpus = -process;
    site.run(t0 + process);
    site.run(t0);
  }
  EXPECT_EQ(std::ranges::count(file("log"), '\n'), 3) << file("log");
}

TEST_F(Logging, ARefusedReloadIsLoggedAgainOnlyAfterAGoodOne) {
  Site site(configured(""));
  for (const std::size_t round : {1U, 2U}) {
    for (int repeat = 0; repeat < 3; ++repeat) {
      EXPECT_TRUE(fails([&] { reload(site, "typo"); }, RUNORDER_BAD_CONFIG, "site.conf:1"));
    }
    EXPECT_EQ(site.times_logged("site.conf:1"), round);
    reload(site, "");
  }
}

TEST_F(Logging, LevelsFilterAndFollowAReload) {
  Site site(configured("log_level = \"error\";"));
  site.queued("bad").ncpus = -1;
  site.run(t0);
  EXPECT_EQ(site.log, Ids{});
  reload(site, "log_level = \"debug\";");
  site.run(t0);
  EXPECT_EQ(site.times_logged("malformed"), 1U);
  EXPECT_EQ(site.times_logged("cycle at"), 1U);
}

TEST_F(Logging, UsersTextStaysOnItsLine) {
  Site site(configured("log_file = \"log\";"));
  site.queued("{}%n\n\x1b[2J\xc2\x9b\xff\xc3\xa9").ncpus = -1;
  site.run(t0);
  EXPECT_EQ(site.times_logged("{}%n\\x0a\\x1b[2J\\xc2\\x9b\\xff\xc3\xa9"), 1U);
  EXPECT_EQ(std::ranges::count(file("log"), '\n'), 1);
}

TEST_F(Logging, AFileThatCannotBeWrittenIsReportedToTheHostOnce) {
  folder.write("logs/log", "");
  Site site(configured(R"(log_file = "logs/log"; log_level = "debug";)"));
  std::filesystem::remove_all(folder.path("logs"));
  for (int cycle = 0; cycle < 3; ++cycle) site.run(t0);
  EXPECT_EQ(site.times_logged("log_file: cannot write"), 1U);
}

TEST_F(Metrics, ShowCyclesReasonsAndShares) {
  Site site(configured(with_metrics));
  site.running("r", "ann", 63, t0);
  site.queued("a", "bob");
  site.queued("b", "bob", 2);
  site.queued("c", "bob", 2);
  site.run(t0);
  site.run_and_save(t0 + 100);
  const std::string text = file("runorder.prom");
  EXPECT_TRUE(has(text, "runorder_cycle_duration_seconds_count 2\n"));
  EXPECT_FALSE(has(text, "runorder_cycle_duration_seconds_sum 0\n"));
  EXPECT_TRUE(has(text, "runorder_started_jobs 1\n"));
  EXPECT_TRUE(has(text, "runorder_waiting_jobs{reason=\"needs_cpus\"} 2\n"));
  EXPECT_TRUE(has(text, "runorder_share_target_ratio{policy=\"p\",share=\"bob\"} 0.5\n"));
  EXPECT_TRUE(has(text, "runorder_share_usage{policy=\"p\",share=\"bob\"} 0\n"));
  EXPECT_TRUE(has(text, "runorder_share_running_charge{policy=\"p\",share=\"ann\"} 63\n"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

TEST_F(Metrics, ShowABadLedgerAndABadReload) {
  folder.write("db", "damaged");
  Site site(configured(with_metrics + "state_file = \"db\";"));
  EXPECT_TRUE(fails([&] { reload(site, "typo"); }, RUNORDER_BAD_CONFIG, ""));
  EXPECT_TRUE(fails([&] { site.run_and_save(t0); }, RUNORDER_STATE_ERROR, ""));
  EXPECT_TRUE(has(file("runorder.prom"), "runorder_ledger_ok 0\n"));
  EXPECT_TRUE(has(file("runorder.prom"), "runorder_config_ok 0\n"));
}

TEST_F(Metrics, AFileThatCannotBeWrittenDoesNotCostTheUsage) {
  Site site(configured(with_metrics + "state_file = \"db\";"));
  std::filesystem::create_directory(folder.path("runorder.prom"));
  site.running("a", "ann", 2, t0);
  EXPECT_TRUE(fails([&] { site.run_and_save(t0 + 50); }, RUNORDER_SYSTEM_ERROR, "runorder.prom"));
  EXPECT_EQ(Site(flat_policy(), folder.path("db")).share("ann").total, 100);
}

TEST_F(Metrics, OnlyAWriterThatHasRunACycleWritesThem) {
  host::InstanceOptions options = configured(with_metrics);
  Site(options).instance.save();
  options.flags = RUNORDER_OPEN_READ_ONLY;
  Site(options).run_and_save(t0);
  EXPECT_FALSE(exists(folder.path("runorder.prom")));
}

TEST_F(Metrics, PromtoolAcceptsHostileNames) {
  Site site(configured(R"(metrics_file = "runorder.prom"; fair_share = "tree";
      queues = ( { name = "q2"; fair_share = "flat"; } );
      policies = ( { name = "tree"; kind = "tree"; },
                   { name = "flat"; shares = ( { id = "a*"; } ); } );)"));
  const std::uint32_t second_queue = site.table.add_queue("q2");
  for (const char* user :
       {"a\"} 1\nup 0", "\xff", "\xfe", "\\xff", "\\xff\xff", "\xff\\xff", "\\", "\r", "a*",
        "\xed\xa0\x80", "\xc3\xa9", "TREEROOT", "unknown", "# HELP"}) {
    site.running("j", user, 1, t0);
    site.running("j", user, 1, t0).queue = second_queue;
  }
  site.run_and_save(t0 + 100);
  const std::string text = file("runorder.prom");
  EXPECT_TRUE(has(text, R"(share="a\"} 1\\x0aup 0",escaped="true"})"));
  EXPECT_TRUE(has(text, "share=\"\xc3\xa9\"}"));

  // promtool overlooks a series that is there twice, for which node_exporter drops the file.
  Ids series;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    series.push_back(line.substr(0, line.rfind(' ')));
  std::ranges::sort(series);
  const auto twice = std::ranges::adjacent_find(series);
  EXPECT_TRUE(twice == series.end()) << *twice;

  const std::string promtool = source_path("build/tools/promtool");
  if (!exists(promtool)) GTEST_SKIP() << "there is no promtool; ./dev test fetches it";
  const Finished check = run_program({promtool, "check", "metrics"}, {.input = text});
  EXPECT_EQ(check.status, 0) << check;
}

}  // namespace
}  // namespace runorder::test_support
