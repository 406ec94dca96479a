#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/simulate/fixture.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace runorder::harness::simulate {
namespace {

using nlohmann::json;
using test_support::Finished;
using test_support::read_file;

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

class SimulateCommand : public testing::Test {
 protected:
  SimulateCommand() {
    folder.write("easy.conf", easy);
    folder.write("fair.conf", R"(fair_share = "p"; policies = ({ name = "p"; });)");
    folder.write("jobs.swf",
                 "; UnixStartTime: 1000000\n" +
                     swf_text(2, {{5, 100, 2}, {6, 10, 2}, {7, 10, 2, -1, 2}, {8, 1, 3}}));
    folder.write("names.txt",
                 "JobID|User|Partition|Submit|ElapsedRaw|NCPUS\n"
                 "1|=1+2|a,\"b\"|100|10|1\n"
                 "2|</script><b id=bold>x</b>|<!--<script>&amp;|100|10|1\n"
                 "3|-1|@q\x1b[2J|100|10|1\n");
  }

  Finished simulate(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"simulate", "--config", "easy.conf"});
    return test_support::run_runorder(arguments, {.folder = folder.path()});
  }

  test_support::TempFolder folder;
};

TEST_F(SimulateCommand, WritesEachScheduleInTheTracesOwnTimes) {
  const Finished run = simulate({"--config", "fair.conf", "--schedule", "out.csv", "jobs.swf"});
  ASSERT_EQ(run.status, 0) << run;
  const std::string first = "id,submit,start,end,ncpus,user,queue\n1,5,5,105,2,1,1\n";
  EXPECT_EQ(read_file(folder.path("out.csv")), first + "2,6,105,115,2,1,1\n3,7,115,125,2,2,1\n");
  EXPECT_EQ(read_file(folder.path("out.2.csv")), first + "2,6,115,125,2,1,1\n3,7,105,115,2,2,1\n");
  EXPECT_EQ(occurrences(run.out, "Skipped 1: more CPUs than exist (first on line 6)"), 1) << run;
  EXPECT_EQ(occurrences(run.out, "108 s   109 s"), 1) << run;
}

TEST_F(SimulateCommand, JsonHasAResultForEachConfiguration) {
  const Finished run = simulate({"--config", "fair.conf", "--json", "jobs.swf"});
  EXPECT_EQ(run.err, "");
  const json report = json::parse(run.out);
  EXPECT_EQ(report["trace"]["skipped"], json({{"too_wide", 1}}));
  EXPECT_EQ(report["trace"]["first_submit"], 1000005);
  const json& results = report["results"];
  EXPECT_EQ(results[0]["name"], "easy");
  EXPECT_EQ(results[0]["utilisation"], 1.0);
  EXPECT_EQ(results[0]["wait_seconds"]["median"], 99.0);
  EXPECT_EQ(results[0]["shares"][1]["target"], nullptr);
  EXPECT_EQ(results[1]["shares"][1]["wait_seconds"]["mean"], 98.0);
  EXPECT_EQ(results[1]["timeline"]["shares"][0]["delivered"][0], 1.0);
  EXPECT_EQ(results[1]["timeline"]["shares"][0]["target"].back(), 0.5);
}

TEST_F(SimulateCommand, TheCalendarRunsInTheTracesZoneUnlessItNamesOne) {
  const std::string rules = R"(prime_hours = { weekday = "10:00-17:00"; };
                               queues = ({ name = "1"; hours = "prime"; });)";
  folder.write("local.conf", rules);
  folder.write("utc.conf", rules + R"(timezone = "UTC";)");
  for (const char* zone : {"; TimeZoneString: Asia/Tokyo\n", "; TimeZone: 32400\n"}) {
    folder.write("tokyo.swf", zone + ("; UnixStartTime: 1799020800\n" + swf_text(1, {{0, 10}})));
    const json report = json::parse(
        simulate({"--config", "local.conf", "--config", "utc.conf", "--json", "tokyo.swf"}).out);
    EXPECT_EQ(report["results"][1]["wait_seconds"]["max"], 1.0 * hour) << zone;
    EXPECT_EQ(report["results"][2]["wait_seconds"]["max"], 10.0 * hour) << zone;
    EXPECT_EQ(report["trace"]["notes"].size(), 1);
  }
}

TEST_F(SimulateCommand, LeavesTheSitesFilesAlone) {
  folder.write("site/site.conf", R"(state_file = "usage.db"; metrics_file = "runorder.prom";
    log_file = "runorder.log"; fair_share = "p"; policies = ({ name = "p"; });)");
  const Finished run = simulate({"--config", "site/site.conf", "jobs.swf"});
  EXPECT_EQ(run.status, 0) << run;
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path("site")), {}), 1);
}

TEST_F(SimulateCommand, NeverOverwritesItsInput) {
  const std::string trace = read_file(folder.path("jobs.swf"));
  EXPECT_EQ(simulate({"--schedule", "./jobs.swf", "jobs.swf"}).status, 2);
  EXPECT_EQ(simulate({"--report", "easy.conf", "jobs.swf"}).status, 2);
  EXPECT_EQ(read_file(folder.path("jobs.swf")), trace);
  EXPECT_EQ(read_file(folder.path("easy.conf")), easy);
}

TEST_F(SimulateCommand, SaysWhatIsWrongWithItsArguments) {
  const auto fails = [&](const std::vector<std::string>& arguments, int status, const char* cause) {
    const Finished run = simulate(arguments);
    EXPECT_EQ(run.status, status) << run;
    EXPECT_EQ(occurrences(run.err, cause), 1) << run;
  };
  fails({"absent.swf"}, 1, "absent.swf: cannot be read");
  fails({"--report", "absent/out.html", "jobs.swf"}, 1, "absent/out.html: cannot be written");
  fails({"--schedule", "/dev/full", "jobs.swf"}, 1, "No space left");
  fails({"--queue-priority", "1", "jobs.swf"}, 2, "such as short=100");
  fails({"--queue-priority", "9=1", "jobs.swf"}, 1, "no queue \"9\"");
}

TEST_F(SimulateCommand, NamesStayTextInASpreadsheetAndATerminal) {
  const Finished run = simulate({"--cpus", "3", "--schedule", "out.csv", "names.txt"});
  EXPECT_EQ(read_file(folder.path("out.csv")),
            "id,submit,start,end,ncpus,user,queue\n"
            "1,100,100,110,1,'=1+2,\"a,\"\"b\"\"\"\n"
            "2,100,100,110,1,</script><b id=bold>x</b>,\"<!--<script>&amp;\"\n"
            "3,100,100,110,1,-1,'@q\x1b[2J\n");
  EXPECT_EQ(occurrences(run.out, "@q\\x1b[2J"), 1) << run;
}

TEST_F(SimulateCommand, TheSampleTraceReplaysWholeFromStdin) {
  const std::string log = test_support::run_runorder({"sample-trace", "--days", "3"}).out;
  const Finished run = test_support::run_runorder(
      {"simulate", "--config", folder.path("easy.conf"), "--cpus", "256", "--json", "-"},
      {.input = log});
  const json result = json::parse(run.out)["results"][0];
  EXPECT_EQ(result["jobs"], occurrences(log, "\n") - 1);
  EXPECT_EQ(result["shares"].size(), 6);
}

TEST_F(SimulateCommand, ThePageShowsWhatTellsPoliciesApart) {
  folder.write("tree.conf", R"(fair_share = "p";
      policies = ({ name = "p"; kind = "tree"; unknown_shares = 1; }, { name = "unused"; });)");
  simulate({"--config", "fair.conf", "--config", "tree.conf", "--report", "out.html", "jobs.swf"});
  const std::string page = read_file(folder.path("out.html"));
  EXPECT_EQ(occurrences(page, "p.share_decay_seconds = 600;"), 1);
  EXPECT_EQ(occurrences(page, "p.decay_seconds = 86400;  p.decay_factor = 0.5;"), 1);
  EXPECT_EQ(occurrences(page, "unused.share_by"), 0);
}

TEST_F(SimulateCommand, ThePageDrawsItsChartsAndKeepsNamesAsText) {
  if (test_support::run_program({"sh", "-c", "command -v chromium"}).status != 0) {
    GTEST_SKIP() << "chromium is not on PATH";
  }
  const Finished run =
      simulate({"--config", "fair.conf", "--cpus", "2", "--report", "out.html", "names.txt"});
  ASSERT_EQ(run.status, 0) << run;

  std::vector<std::string> browser{"chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--enable-logging=stderr",
                                   "--user-data-dir=" + folder.path("profile"),
                                   "--dump-dom",
                                   "file://" + folder.path("out.html")};
  if (geteuid() == 0) browser.emplace_back("--no-sandbox");
  const Finished page = test_support::run_program(browser);
  ASSERT_EQ(page.status, 0) << page.err;

  // The page may load nothing, so a script's error or an attempt to fetch would be on the console.
  EXPECT_EQ(occurrences(page.err, ":CONSOLE"), 0) << page.err;
  const std::string shown = page.out.substr(0, page.out.find("</main>"));
  // Chart.js styles each canvas that it draws on: two for each machine, one for each share.
  EXPECT_EQ(occurrences(shown, "display: block; box-sizing: border-box"), 2 * (2 + 3));
  EXPECT_EQ(occurrences(shown, "<h4>&lt;/script&gt;&lt;b id=bold&gt;x&lt;/b&gt;</h4>"), 2);
  EXPECT_EQ(occurrences(shown, ">&lt;!--&lt;script&gt;&amp;amp;</td>"), 1);
  EXPECT_EQ(occurrences(shown, "<b id=\"bold\">"), 0);
}

}  // namespace
}  // namespace runorder::harness::simulate
