#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "hooks/harness/commands.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/text.h"

// The built command, run as users run it.
namespace runorder::test_support {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

std::string demo(const std::string& name) {
  return source_path("conf/snapshots/" + name + ".json");
}

std::string on_four_cpus(const std::string& jobs) {
  return R"({"now": 1799056800, "capacity": {"ncpus": 4}, "queues": [{"name": "Q"}], "jobs": [)" +
         jobs + "]}";
}

const char* const groups_policy = R"(fair_share = "site";
  policies = ({ name = "site"; share_by = "group"; share_decay_seconds = 3600;
                shares = ({ id = "bio"; weight_factor = 1; }, { id = "chem"; weight_factor = 2; },
                          { id = "physics"; weight_factor = 6; }); });)";

class Command : public ::testing::Test {
 protected:
  // Runs `words` in the folder, with that configuration.
  Finished run(const std::string& config, Words words, const std::string& input = "") const {
    words.insert(words.begin() + 1, {"--config", folder.write("site.conf", config)});
    return run_runorder(words, {.input = input, .folder = folder.path()});
  }

  Json json(const std::string& config, Words words, const std::string& input = "") const {
    words.emplace_back("--json");
    const Finished finished = run(config, words, input);
    EXPECT_EQ(finished.status, 0) << finished;
    return Json::parse(finished.out);
  }

  TempFolder folder;
};

TEST_F(Command, HelpHasAnExampleOfEachCommand) {
  const std::string overview = run_runorder({"--help"}).out;
  for (const harness::Command& command : harness::all_commands()) {
    EXPECT_TRUE(has(command.example, "runorder " + command.name)) << command.name;
    EXPECT_TRUE(has(overview, command.example)) << command.name;
  }
  const Finished help = run_runorder({"order", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_TRUE(help.out.starts_with("Usage: runorder order --config FILE [--state DB]")) << help;
}

TEST_F(Command, BadUsageExitsWithTwo) {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "name a command"},
      {{"odrer"}, "unknown command \"odrer\""},
      {{"order", "s.json"}, "--config FILE is missing"},
      {{"order", "--config", "c"}, "SNAPSHOT is missing"},
      {{"order", "--config", "c", "a", "b"}, "unexpected argument \"b\""},
      {{"order", "--conf", "c", "a"}, "--conf"},
      {{"order", "--config", "", "a"}, "--config needs a value"},
      {{"order", "--config", "--json", "a"}, "--config"},
      {{"order", "--config", "c", "--config", "d", "a"}, "more than once"},
      {{"order", "--config", "-", "-"}, "only one of"},
      {{"check", "--config", "c", "--now", "noon"}, "--now must be a whole number"},
  };
  for (const auto& [words, cause] : cases) {
    const Finished finished = run_runorder(words);
    EXPECT_EQ(finished.status, 2) << finished;
    EXPECT_TRUE(has(finished.err, cause) && finished.out.empty()) << finished;
  }
}

TEST_F(Command, BadInputExitsWithOne) {
  const std::string snapshot = demo("three-queues");
  const std::vector<std::pair<Finished, std::string>> cases = {
      {run("", {"order", "absent.json"}), "cannot read absent.json: No such file"},
      {run("", {"order", "."}), "Is a directory"},
      {run("", {"order", "-"}, "{"), "<stdin>:1:2: not valid JSON"},
      {run("\nround_robbin = true;", {"check"}), "site.conf:2"},
      {run("", {"explain", snapshot, "J0"}), "there is no job \"J0\""},
      {run("", {"explain", "-", "7"}, on_four_cpus(R"({"id": "7.pbs", "queue": "Q"})")),
       "did you mean \"7.pbs\"?"},
      {run("", {"order", snapshot, "--plugin", "absent.so"}), "cannot load the library"},
      {run("", {"order", snapshot, "--state", "site.conf/usage.db"}), "usage.db"},
  };
  for (const auto& [finished, cause] : cases) {
    EXPECT_EQ(finished.status, 1) << finished;
    EXPECT_TRUE(has(finished.err, cause)) << finished;
  }
}

TEST_F(Command, AFullOrClosedOutputIsAnError) {
  for (const std::string redirection : {">/dev/full", ">&-"}) {
    const Finished finished =
        run_program({"sh", "-c", "\"$0\" --version " + redirection, build_path("bin/runorder")});
    EXPECT_EQ(finished.status, 1) << finished;
    EXPECT_TRUE(has(finished.err, "cannot write the output")) << finished;
  }
}

TEST_F(Command, AConfigurationMayComeThroughAPipe) {
  const Finished checked =
      run_program({"bash", "-c", "\"$0\" check --config <(echo 'by_queue = true;')",
                   build_path("bin/runorder")});
  EXPECT_TRUE(has(checked.out, "In force: queue by queue")) << checked;
}

TEST_F(Command, OrderGivesTheStartsAndAReasonForEveryOtherJob) {
  const Json result =
      json("round_robin = true; strict_ordering = true;", {"order", demo("three-queues")});
  EXPECT_EQ(result["period"], "prime");
  EXPECT_EQ(result["period_end"], nullptr);
  EXPECT_EQ(result["considered"], Json({"J1", "J4", "J7", "J2", "J5", "J8"}));
  EXPECT_EQ(result["started"], Json({"J1", "J4", "J7", "J2", "J5"}));
  EXPECT_EQ(result["waiting"].size(), 4U);
  EXPECT_EQ(result["waiting"]["J8"]["reason"], "needs_cpus");
  EXPECT_TRUE(has(result["waiting"]["J8"]["message"].get<std::string>(), "16 CPUs"));
  EXPECT_TRUE(has(result["waiting"]["J9"]["message"].get<std::string>(), "J8"));
}

TEST_F(Command, OrderPlansTheTopJobAndShowsItInTheSitesZone) {
  const std::string config =
      R"(strict_ordering = true; backfill_depth = 1; timezone = "Asia/Tokyo";)";
  EXPECT_EQ(json(config, {"order", demo("three-queues")})["top_jobs"],
            Json::parse(R"([{"id": "J8", "start": 1799060400}])"));
  const Finished table = run(config, {"order", demo("three-queues")});
  EXPECT_TRUE(has(table.out, "J8       Mon 2027-01-04 20:00:00 JST")) << table;
}

TEST_F(Command, RankListsEveryJobAndThoseToHoldBack) {
  const Json result = json("strict_ordering = true;", {"order", "--rank", demo("three-queues")});
  EXPECT_EQ(result["considered"].size(), 9U);
  EXPECT_EQ(result["hold_back"].back(), "J9");
}

TEST_F(Command, HeldBlockedAndRejectedJobsWaitButRunningOnesDoNot) {
  const Json waiting = json("", {"order", "-"}, "\xEF\xBB\xBF" + on_four_cpus(R"(
      {"id": "h", "queue": "Q", "state": "held"}, {"id": "b", "queue": "Q", "state": "blocked"},
      {"id": "r", "queue": "Q", "state": "running"}, {"id": "f", "queue": "Q", "state": "finished"},
      {"id": "x", "queue": "Q", "reject": true})"))["waiting"];
  EXPECT_EQ(waiting.size(), 3U);
  EXPECT_EQ(waiting["h"]["reason"], "held");
  EXPECT_EQ(waiting["b"]["reason"], "blocked_by_host");
  EXPECT_EQ(waiting["x"]["reason"], "rejected");
}

TEST_F(Command, AJobInSeveralQueuesAppearsOnce) {
  const Json result = json("", {"order", demo("gpu-pool")});
  EXPECT_EQ(result["considered"], Json({"train-2", "align", "plot"}));
  EXPECT_EQ(result["started"], Json({"align", "plot"}));
  EXPECT_FALSE(result["waiting"].contains("plot"));
}

TEST_F(Command, FractionsOfASecondOrderJobs) {
  EXPECT_EQ(
      json("", {"order", "-"}, on_four_cpus(R"({"id": "b", "queue": "Q", "qtime": 1799050000.5},
                {"id": "a", "queue": "Q", "qtime": 1799050000.25})"))["started"],
      Json({"a", "b"}));
}

TEST_F(Command, SiteResourcesReachAFormula) {
  EXPECT_EQ(json(R"(site_resources = ["seats"]; formula = "seats";)", {"order", "-"},
                 on_four_cpus(R"({"id": "a", "queue": "Q", "resources": {"disk": 9, "seats": 1}},
                     {"id": "b", "queue": "Q"}, {"id": "c", "queue": "Q", "resources": {"seats": 2}})"))
                ["started"],
            Json({"c", "a", "b"}));
}

TEST_F(Command, UsersTextStaysText) {
  const std::string id = "a\"\\\x1b[2J\n\u009b";
  const std::string snapshot = on_four_cpus(Json{{"id", id}, {"queue", "Q"}, {"user", id}}.dump());
  EXPECT_EQ(json("", {"order", "-"}, snapshot)["started"][0], id);
  const Finished table = run("", {"order", "-"}, snapshot);
  EXPECT_TRUE(has(table.out, R"(a"\\x1b[2J\x0a\xc2\x9b)")) << table;
  EXPECT_FALSE(has(table.out + run("", {"explain", "-", id}, snapshot).out, "\x1b"));
}

TEST_F(Command, OnlyOrderWithStateWritesAnything) {
  const std::string config = std::string(groups_policy) +
                             R"(state_file = "u.db"; log_file = "log"; metrics_file = "m.prom";)";
  const std::string snapshot = demo("three-groups");
  for (const Words& words : std::vector<Words>{
           {"order", snapshot}, {"check"}, {"shares", snapshot}, {"explain", snapshot, "A1"}}) {
    json(config, words);
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);

  json(config, {"order", snapshot, "--state", "kept.db"});
  const std::string ledger = read_file(folder.path("kept.db"));
  const Json bio = json(config, {"shares", "--state", "kept.db"})["shares"][0];
  EXPECT_EQ(bio["name"], "bio");
  EXPECT_EQ(bio["total"], 8 * 600);
  json(config, {"shares", "--state", "kept.db", snapshot});
  EXPECT_EQ(read_file(folder.path("kept.db")), ledger);
}

TEST_F(Command, ALedgerThatFailsIsReportedOnce) {
  folder.write("damaged.db", "no ledger");
  for (const Words& words : {Words{"order", "--state", "damaged.db", "-"},
                             Words{"order", "--state", "missing/usage.db", "-"},
                             Words{"shares", "--state", "damaged.db"}}) {
    const Finished finished = run(groups_policy, words, on_four_cpus(""));
    EXPECT_EQ(finished.status, 1) << finished;
    EXPECT_TRUE(has(finished.err, "usage ledger /")) << finished;
    EXPECT_EQ(finished.err.find("usage ledger /"), finished.err.rfind("usage ledger /"))
        << finished;
  }
}

TEST_F(Command, ALimitOnFileSizeFailsTheSaveButNotTheOrder) {
  const Finished finished =
      run_program({"/bin/sh", "-c", R"(ulimit -f 8; exec "$@")", "sh", build_path("bin/runorder"),
                   "order", "--config", folder.write("site.conf", groups_policy), "--state",
                   folder.path("usage.db"), "-"},
                  {.input = on_four_cpus(R"({"id": "J1", "queue": "Q"})")});
  EXPECT_EQ(finished.status, 1) << finished;
  EXPECT_TRUE(has(finished.out, "J1") && has(finished.err, "usage ledger")) << finished;
}

TEST_F(Command, ATinyPercentageHasNoExponent) {
  const Finished finished = run(R"(policies = ({ name = "p"; shares = (
      { id = "most"; weight_factor = 0.0001; }, { id = "least"; weight_factor = 999; }); });)",
                                {"check"});
  EXPECT_TRUE(has(finished.out, "<0.0001%")) << finished;
}

TEST_F(Command, SharesGivesWeightTargetAndWhatRuns) {
  const Json bio = json(groups_policy, {"shares", demo("three-groups")})["shares"][0];
  EXPECT_EQ(bio["weight"], 1);
  EXPECT_NEAR(bio["target"], 0.6, 1e-9);
  EXPECT_EQ(bio["running"], 8);
  EXPECT_EQ(bio["waiting_jobs"], 6);
  EXPECT_TRUE(has(run(groups_policy, {"shares", demo("three-groups")}).out, "60.0%"));
}

TEST_F(Command, SharesSaysWhenItHasNoUsageToShow) {
  EXPECT_TRUE(has(run(groups_policy, {"shares"}).err, "no ledger is named"));
  EXPECT_EQ(run(groups_policy, {"shares", demo("three-groups")}).err, "");
}

TEST_F(Command, CheckShowsWhatTheWeightsComeTo) {
  const Finished checked = run(groups_policy, {"check"});
  for (const char* row : {"bio           1     60.0%", "physics       6     10.0%"}) {
    EXPECT_TRUE(has(checked.out, row)) << checked;
  }
}

TEST_F(Command, CheckShowsTheNextPeriods) {
  folder.write("holidays", "YEAR 2027\nweekday 0600 1730\nsaturday none all\nsunday none all\n");
  const Json found = json(R"(timezone = "UTC"; holidays = "holidays";
                             round_robin = { prime = true; non_prime = false; };)",
                          {"check", "--now", "1799056800"});
  EXPECT_EQ(found["changes"][0], Json::parse(R"({"time": 1799083800, "period": "non_prime"})"));
  EXPECT_EQ(found["changes"][1], Json::parse(R"({"time": 1799128800, "period": "prime"})"));
  EXPECT_EQ(found["settings"]["round_robin"]["non_prime"], "false");
}

TEST_F(Command, ExplainGivesThePlaceAndTheReason) {
  const Json why = json("strict_ordering = true;", {"explain", demo("three-queues"), "J8"});
  EXPECT_EQ(why["position"], 8);
  EXPECT_EQ(why["reason"], "needs_cpus");
  EXPECT_TRUE(has(why["explanation"].get<std::string>(), "16 CPUs"));
}

TEST_F(Command, BenchCountsTheFirstCalls) {
  const Json figures = json("", {"bench", demo("three-queues")});
  EXPECT_EQ(figures["started"], 8);
  EXPECT_EQ(figures["ranked"], 9);
  for (const char* key : {"cycle_ms", "order_ms", "sort_ms"}) EXPECT_TRUE(figures[key].is_number());
}

}  // namespace
}  // namespace runorder::test_support
