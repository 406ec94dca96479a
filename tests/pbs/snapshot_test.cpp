#include "hooks/harness/snapshot/snapshot.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <boost/algorithm/string/replace.hpp>

#include "hooks/harness/snapshot/job_states.h"
#include "tests/pbs/stand_in/site.h"

namespace runorder::stand_in {
namespace {

using test_support::Finished;
using test_support::read_file;

class PbsSnapshot : public testing::Test, public Site {
 protected:
  Finished from_files(const std::string& jobs, const std::string& zone = "UTC",
                      const std::vector<std::string>& more = {}) {
    std::vector<std::string> words{"snapshot", "pbs",
                                   "--jobs",   folder.write("jobs.json", jobs),
                                   "--queues", capture_path("qstat-Qf.json"),
                                   "--nodes",  capture_path("pbsnodes-a.json")};
    words.insert(words.end(), more.begin(), more.end());
    return test_support::run_runorder(words, {.environment = {"TZ=" + zone}});
  }

  const std::string saved_jobs = read_file(capture_path("qstat-f.json"));
};

harness::Snapshot parse(const Finished& finished) {
  EXPECT_EQ(finished.status, 0) << finished;
  harness::Snapshot snapshot;
  harness::parse_snapshot(finished.out, "snapshot", snapshot);
  return snapshot;
}

// By id, without the server's name.
std::map<std::string, std::string> describe_jobs(const harness::Snapshot& snapshot) {
  std::map<std::string, std::string> jobs;
  for (std::uint32_t row = 0; row < snapshot.jobs.size(); ++row) {
    const runorder_job& job = snapshot.jobs[row];
    jobs[boost::replace_last_copy(std::string(snapshot.job_id(row)), ".pbs.example", "")] =
        fmt::format("{} {} {} {}c {}kb {}g {}s +{}", harness::job_state_names.at(job.state),
                    snapshot.text_of(job.user), snapshot.text_of(snapshot.queues[job.queue].name),
                    job.ncpus, job.mem_kb, job.ngpus, job.walltime_seconds,
                    job.submit_time - 1'799'059'564);
  }
  return jobs;
}

const std::map<std::string, std::string> captured_jobs{
    {"86", "running alice workq 3c 2097152kb 0g 360000s +0"},
    {"87[3]", "running bob short 1c 102400kb 0g 1800s +0"},
    {"87[5]", "held bob short 1c 102400kb 0g 1800s +0"},  // at its owner's max_run_subjobs
    {"87[7]", "held bob short 1c 102400kb 0g 1800s +0"},
    {"87[9]", "held bob short 1c 102400kb 0g 1800s +0"},
    {"88", "queued carol workq 5c 2097152kb 0g 7200s +6"},
    {"89", "held alice workq 1c 0kb 0g 0s +6"},
    {"90", "held bob workq 1c 0kb 0g 0s +6"},
    {"91", "held alice workq 1c 0kb 0g 0s +6"},
    {"92", "queued carol paused 2c 1536000kb 0g 0s +6"},
    {"93", "queued bob workq 1c 0kb 1g 10800s +6"},  // held back by us
    {"94", "held carol feed 1c 0kb 0g 0s +6"},
    {"95[0]", "queued carol workq 5c 0kb 0g 600s +6"},
    {"95[1]", "queued carol workq 5c 0kb 0g 600s +6"}};

TEST_F(PbsSnapshot, ALiveServerIsReadAndNotWritten) {
  const harness::Snapshot snapshot = parse(runorder({"snapshot", "pbs"}));
  EXPECT_EQ(describe_jobs(snapshot), captured_jobs);
  EXPECT_EQ(alterations(), 0U);
  // The stale and offline vnodes do not count.
  EXPECT_EQ(snapshot.pools.at(0).ncpus, 6);
  EXPECT_EQ(snapshot.pools.at(0).mem_kb, 8 << 20);
  EXPECT_EQ(snapshot.pools.at(0).ngpus, 0);
  EXPECT_EQ(snapshot.queues.at(snapshot.find_queue("paused").value()).flags,
            RUNORDER_QUEUE_STOPPED);
}

TEST_F(PbsSnapshot, HistoryAddsTheJobsAndSubjobsThatRan) {
  for (pbs::Record& job : state["job"]) {
    if (job.get("job_state") == "F") set(job, "history_timestamp=99999999999");
  }
  auto jobs = describe_jobs(parse(runorder({"snapshot", "pbs", "--history", "60"})));
  std::erase_if(jobs, [](const auto& job) { return captured_jobs.contains(job.first); });
  EXPECT_EQ(jobs, (decltype(jobs){{"84", "finished alice workq 1c 0kb 0g 300s +0"},
                                  {"85", "finished bob short 1c 0kb 0g 1800s +0"},
                                  {"87[1]", "finished bob short 1c 102400kb 0g 1800s +0"}}));
}

TEST_F(PbsSnapshot, SavedJsonGivesTheSameJobsWhereverItIsRead) {
  for (const char* zone : {"UTC", "Asia/Kolkata", "America/Los_Angeles"}) {
    const Finished finished = from_files(saved_jobs, zone);
    const harness::Snapshot snapshot = parse(finished);
    EXPECT_EQ(describe_jobs(snapshot), captured_jobs) << zone;
    EXPECT_EQ(snapshot.now, capture_time);
    EXPECT_EQ(snapshot.jobs.at(0).start_time, 1'799'059'564) << zone;
    EXPECT_NE(finished.err.find("pbsnodes -av"), std::string::npos) << finished;
  }
}

TEST_F(PbsSnapshot, AnOrdinaryUsersOutputFromWindowsDoesAsWell) {
  std::string text = "\xEF\xBB\xBF" + boost::replace_all_copy(saved_jobs, "\n", "\r\n");
  for (const std::string name : {"euser", "egroup", "queue_rank"}) {
    boost::replace_all(text, '"' + name, "\"unseen_" + name);
  }
  boost::replace_all(text, "/var/mail/", "C:\\windows\\");  // PBS has been known not to escape
  EXPECT_EQ(describe_jobs(parse(from_files(text, "Asia/Tokyo", {"--timezone", "UTC"}))),
            captured_jobs);
}

TEST_F(PbsSnapshot, WholeNumbersMayHaveAPoint) {
  const std::string text = boost::replace_all_copy(saved_jobs, "\t100,", "\t100.0,");
  ASSERT_NE(text, saved_jobs);
  EXPECT_EQ(from_files(text).out, from_files(saved_jobs).out);
}

TEST_F(PbsSnapshot, ItFeedsOrderAndExplain) {
  const std::string snapshot = runorder({"snapshot", "pbs"}).out;
  const Finished order = runorder({"order", "--config", settings.config, "--json", "-"}, snapshot);
  EXPECT_NE(order.out.find("needs_cpus"), std::string::npos) << order;
  const Finished explain =
      runorder({"explain", "--config", settings.config, "-", "92.pbs.example"}, snapshot);
  EXPECT_NE(explain.out.find("paused"), std::string::npos) << explain;
}

TEST_F(PbsSnapshot, PbsfsGivesTheUsage) {
  const auto seeds =
      parse(runorder({"snapshot", "pbs", "--usage", capture_path("pbsfs.txt")})).usage_seeds;
  std::map<std::string, double> usage;
  for (const auto& seed : seeds.value()) usage[seed.share] = seed.usage;
  EXPECT_EQ(usage,
            (decltype(usage){{"alice", 7200}, {"bob", 900}, {"carol", 36'000}, {"unknown", 0}}));
}

TEST_F(PbsSnapshot, DrainingAndExclusiveNodesOfferNoRoom) {
  reset(4);
  add("vnode", "draining", "state=offline resources_available.ncpus=64 resources_assigned.ncpus=2");
  add("vnode", "taken",
      "state=job-exclusive resources_available.ncpus=64 resources_assigned.ncpus=1");
  submit("never", "alice", "Resource_List.ncpus=1000");
  EXPECT_EQ(parse(runorder({"snapshot", "pbs"})).pools.at(0).ncpus, 4 + 2 + 1);
  submit("wide", "alice", "Resource_List.ncpus=60");
  EXPECT_EQ(parse(runorder({"snapshot", "pbs"})).pools.at(0).ncpus, 60);
}

TEST_F(PbsSnapshot, AnEmptyServerHasNoJobs) {
  EXPECT_TRUE(parse(from_files(R"({"timestamp": 5, "pbs_version": "23.06.06"})")).jobs.empty());
}

TEST_F(PbsSnapshot, WrongFilesAreNamedWithTheRightCommand) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "jobs.json:1: "},
      {"Job Id: 86.pbs.example\n    Job_Name = multi\n", "qstat -f -t -F json"},
      {saved_jobs.substr(0, saved_jobs.find("\"job_state\"")), "jobs.json:17: "},
      {saved_jobs + saved_jobs, "qstat -f -t -F json"},
      {read_file(capture_path("qstat-Qf.json")), "this is from `qstat -Qf -F json`"},
      {R"({"jobs": []})", "it has no \"Jobs\""},
      {R"({"timestamp": 1799059587000, "Jobs": {}})", "not in epoch seconds"},
      {R"({"Jobs": [1]})", "wrong type"},
      {R"({"Jobs": {"1": {}}})", "job 1 has no queue"},
      {boost::replace_all_copy(saved_jobs, "Mon Jan", "lun. janv."), "qtime \"lun. janv."},
      {boost::replace_all_copy(saved_jobs, "multi", "caf\xE9"), "not UTF-8"}};
  for (const auto& [text, message] : cases) {
    const Finished finished = from_files(text);
    EXPECT_EQ(finished.status, 1) << message;
    EXPECT_EQ(finished.out, "");
    EXPECT_NE(finished.err.find(message), std::string::npos) << finished;
  }
  EXPECT_EQ(runorder({"snapshot", "pbs", "--jobs", "x"}).status, 2);
}

TEST_F(PbsSnapshot, AMissingOrSilentPbsIsExplained) {
  add("fault", "pbs_connect", "error=15010");
  EXPECT_NE(runorder({"snapshot", "pbs"}).err.find("cannot connect"), std::string::npos);
  const Finished finished = test_support::run_runorder(
      {"snapshot", "pbs"}, {.environment = {"PBS_CONF_FILE=" + folder.path("none")}});
  EXPECT_EQ(finished.status, 1);
  EXPECT_NE(finished.err.find("cannot find PBS"), std::string::npos) << finished;
}

}  // namespace
}  // namespace runorder::stand_in
