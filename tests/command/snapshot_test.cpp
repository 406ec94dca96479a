#include "hooks/harness/snapshot/snapshot.h"

#include <gtest/gtest.h>

#include <ctime>
#include <nlohmann/json.hpp>
#include <sstream>

#include "hooks/common/job_key.h"
#include "tests/support/files.h"

namespace runorder::harness {
namespace {

Snapshot parse(const std::string& text) {
  Snapshot snapshot;
  parse_snapshot(text, "s.json", snapshot);
  return snapshot;
}

std::string refusal(const std::string& text) {
  try {
    parse(text);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

// The jobs start on line 2.
std::string with_jobs(const std::string& jobs) {
  return R"({"now": 5000, "capacity": {"ncpus": 8}, "queues": [{"name": "Q"}, {"name": "R"}], )"
         "\"jobs\": [\n" +
         jobs + "]}";
}

std::string written(const Snapshot& snapshot) {
  std::ostringstream out;
  write_snapshot(snapshot, out);
  return out.str();
}

const char* const every_field = R"({
  "now": 5000,
  "capacity": {
    "name": "cpu",
    "ncpus": 64,
    "mem_kb": 1024
  },
  "pools": [
    {"name": "gpu", "ncpus": 8, "ngpus": 4}
  ],
  "queues": [
    {"name": "Q", "priority": -3, "started": true, "backfill_depth": 0},
    {"name": "G", "pool": "gpu", "priority": 0, "started": false}
  ],
  "usage": {
    "zoe": 1200.5,
    "al": 3
  },
  "usage_as_of": 4000,
  "jobs": [
    {"id": "a\"1", "queue": "G", "other_queues": ["Q"], "state": "blocked", "user": "zo\u00eb", "group": "g", "account": "p", "share": "s", "unvouched": true, "priority": -7, "ncpus": 4, "qos_priority": 9, "mem_kb": 10, "ngpus": 2, "walltime": 60, "cput": 240, "charge": 2.5, "resources": {"disk": 1.5, "seats": -2}, "qtime": 1799050000.000123, "etime": 4500, "reject": true},
    {"id": "b", "queue": "Q", "state": "finished", "priority": 0, "ncpus": 1, "resources": {"seats": 1}, "qtime": 1, "start": 2, "end": 3}
  ]
}
)";

TEST(Snapshot, EachFieldReachesItsPlaceInTheTable) {
  Snapshot snapshot = parse(every_field);
  ASSERT_EQ(snapshot.jobs.size(), 3U);
  const runorder_job& job = snapshot.jobs[0];
  EXPECT_STREQ(snapshot.job_id(0), "a\"1");
  EXPECT_EQ(snapshot.text_of(job.user), "zoë");
  EXPECT_EQ(std::tuple(job.queue, job.ncpus, job.ngpus, job.mem_kb), std::tuple(1U, 4, 2, 10));
  EXPECT_EQ(std::tuple(job.walltime_seconds, job.cput_seconds), std::tuple(60, 240));
  EXPECT_EQ(std::tuple(job.submit_time, job.submit_rank), std::tuple(1799050000, 123U));
  EXPECT_EQ(job.flags, RUNORDER_JOB_HAS_CHARGE | RUNORDER_JOB_UNVOUCHED | RUNORDER_JOB_REJECT);
  EXPECT_EQ(snapshot.jobs[1].flags, job.flags | RUNORDER_JOB_ALTERNATIVE);
  EXPECT_EQ(snapshot.queue_of(1), "Q");
  EXPECT_EQ(snapshot.resource_values().size(), 5U);
  EXPECT_EQ(snapshot.pools[0].ngpus, RUNORDER_UNLIMITED);
  EXPECT_EQ(snapshot.queues[1].pool, 1U);
  const runorder_cycle cycle = snapshot.cycle();
  ASSERT_EQ(cycle.usage_seed_count, 2U);
  EXPECT_STREQ(cycle.usage_seeds[0].share, "zoe");
  EXPECT_EQ(cycle.usage_as_of, 4000);
}

TEST(Snapshot, IsWrittenAsItWasRead) { EXPECT_EQ(written(parse(every_field)), every_field); }

TEST(Snapshot, AbsentAndNullFieldsTakeTheirDefaults) {
  Snapshot snapshot = parse(with_jobs(R"({"id": "a", "queue": "Q", "ncpus": null, "user": null},
                                         {"id": "b", "queue": "Q", "state": "running"})"));
  EXPECT_EQ(snapshot.jobs[0].ncpus, 1);
  EXPECT_EQ(snapshot.jobs[0].state, RUNORDER_JOB_QUEUED);
  EXPECT_EQ(snapshot.jobs[0].submit_time, 5000);
  EXPECT_EQ(snapshot.jobs[1].start_time, 5000);
  EXPECT_EQ(snapshot.cycle().has_usage_seeds, 0U);
}

TEST(Snapshot, WithoutNowItIsTheClocksTime) {
  const std::time_t before = std::time(nullptr);
  EXPECT_GE(parse(R"({"capacity": {"ncpus": 1}})").now, before);
}

TEST(Snapshot, EitherUsageKeyAloneSeedsTheTrees) {
  EXPECT_EQ(parse(R"({"capacity": {"ncpus": 1}, "usage": {}})").cycle().has_usage_seeds, 1U);
  EXPECT_EQ(parse(R"({"capacity": {"ncpus": 1}, "usage_as_of": 1})").cycle().has_usage_seeds, 1U);
}

TEST(Snapshot, OrderOfKeysAndSpellingOfNumbersDoNotMatter) {
  EXPECT_EQ(written(parse("{\"jobs\":[\r\n\t{\"ncpus\":4.0 ,\"mem_kb\":1e3,\"\\u0069d\":\"a\" ,"
                          "\"queue\":\"Q\"}],\r\n\"queues\":[{\"name\":\"Q\"},{\"name\":\"R\"}],"
                          "\"capacity\":{\"ncpus\":8},\"now\":5000.7}\r\n")),
            written(parse(with_jobs(R"({"id": "a", "queue": "Q", "ncpus": 4, "mem_kb": 1000})"))));
}

TEST(Snapshot, ARequeuedJobKeepsItsId) {
  const Snapshot snapshot =
      parse(with_jobs(R"({"id": "a", "queue": "Q", "state": "finished", "start": 1, "end": 2},
                         {"id": "a", "queue": "Q", "state": "finished", "start": 3, "end": 4},
                         {"id": "a", "queue": "Q"})"));
  EXPECT_EQ(snapshot.jobs.size(), 3U);
}

// The reader lists its keys when it meets one that it does not know.
TEST(Snapshot, TheSchemaAndTheManualHaveTheReadersKeys) {
  const auto read = [](const char* path) {
    return test_support::read_file(test_support::source_path(path));
  };
  const auto schema = nlohmann::ordered_json::parse(read("packaging/share/snapshot.schema.json"));
  const std::string manual = read("docs/command.md");
  const std::vector<std::pair<const char*, const char*>> objects = {
      {"/properties", R"({"?": 1})"},
      {"/$defs/pool/properties", R"({"capacity": {"?": 1}})"},
      {"/$defs/queue/properties", R"({"queues": [{"?": 1}]})"},
      {"/$defs/job/properties", R"({"capacity": {"ncpus": 1}, "jobs": [{"?": 1}]})"}};
  for (const auto& [pointer, text] : objects) {
    std::string keys;
    for (const auto& property : schema.at(nlohmann::json_pointer<std::string>(pointer)).items()) {
      keys += (keys.empty() ? "are " : ", ") + property.key();
      EXPECT_NE(manual.find('`' + property.key() + '`'), std::string::npos) << property.key();
    }
    EXPECT_TRUE(refusal(text).ends_with(keys)) << refusal(text) << "\nschema's " << keys;
  }
}

// Ledgers hold these keys. The values are FNV-1a's published test vectors.
TEST(Snapshot, JobKeysNeverChange) {
  EXPECT_EQ(host::job_key("a"), 0xaf63dc4c8601ec8cU);
  EXPECT_EQ(host::job_key("foobar"), 0x85944171f73967e8U);
}

TEST(BadSnapshot, TheMessageHasFileLineColumnJobAndValue) {
  EXPECT_EQ(refusal(with_jobs(R"({"ncpus": -4, "queue": "Q", "id": "J2"})")),
            "s.json:2:11: job \"J2\": ncpus must be a whole number from 0 to 134217727, not -4");
}

TEST(BadSnapshot, EachBadFieldOfAJobIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("ncpus": "4")", R"(not "4")"},
      {R"("ncpus": 4.5)", "not 4.5"},
      {R"("ncpus": 4x)", "not 4x"},
      {R"("ncpus": NaN)", "not NaN"},
      {R"("ncpus": [[1], {"a": 2}])", "not a list"},
      {R"("ncpus": 134217728)", "not 134217728"},
      {R"("mem_kb": 99999999999999999999999)", "not 99999999999999999999999"},
      {R"("walltime": 1e999)", "not 1e999"},
      {R"("priority": 2147483648)", "not 2147483648"},
      {R"("qtime": 1799050000000)", "qtime must be a time in epoch seconds"},
      {R"("charge": -1)", "charge must be a number from 0"},
      {R"("user": 1001)", "user must be a text in quotes, not 1001"},
      {R"("user": "a\u0000b")", "no NUL"},
      {R"("user": ")" + std::string(1025, 'u') + '"', "at most 1024 bytes"},
      {R"("reject": nul)", "reject must be true or false, not nul"},
      {R"("state": "R")", R"(one of queued, running, held, finished, blocked, not "R")"},
      {R"("ncpu": 4)", R"(unknown key "ncpu"; the keys here are id, queue,)"},
      {R"("ncpus": 1, "ncpus": 2)", "ncpus is given twice"},
      {R"("resources": {"disk": "big", "more": 1})", "disk must be a number"},
      {R"("other_queues": ["S"])", R"(queue "S" is not in queues)"},
      {R"("other_queues": ["R", "Q"])", R"(queue "Q" is named twice)"},
      {R"("state": "finished", "start": 9, "end": 8)", "end 8 is before start 9"},
  };
  for (const auto& [fields, cause] : cases) {
    const std::string message = refusal(with_jobs("{" + fields + R"(, "id": "J", "queue": "Q"})"));
    EXPECT_TRUE(message.starts_with("s.json:2:")) << message;
    EXPECT_NE(message.find("job \"J\": "), std::string::npos) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
}

TEST(BadSnapshot, EachFaultOfTheWholeIsNamed) {
  const std::string start = R"({"capacity": {"ncpus": 1}, )";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {" \n", "the snapshot is empty"},
      {"7", "must be an object"},
      {"[]", "must be an object in { }, not a list"},
      {"{}", "capacity is missing"},
      {R"({"capacity": {"mem_kb": 1}})", "capacity: ncpus is missing"},
      {start + R"("job": []})", R"(unknown key "job")"},
      {start + R"("jobs": {}})", "jobs must be a list"},
      {start + R"("usage": {"al": -1}})", "usage: al must be a number from 0"},
      {start + R"("usage": {"al": 1, "al": 2}})", "usage: al is given twice"},
      {start + R"("queues": [{}]})", "queue: name is missing"},
      {start + R"("queues": [{"name": "Q"}, {"name": "Q"}]})", R"(queue "Q" is listed twice)"},
      {start + R"("queues": [{"name": "Q", "pool": "p"}]})", R"(pool "p" is not in pools)"},
      {start + R"("pools": [{"name": "p"}, {"name": "p"}]})", R"(pool "p" is listed twice)"},
      {R"({"pools": [{"name": "p"}], "queues": [{"name": "Q"}]})", "pool is missing"},
      {with_jobs("null"), "2:1: each of jobs must be an object"},
      {with_jobs(R"({"queue": "Q"})"), "2:1: job: id is missing"},
      {with_jobs(R"({"id": "J"})"), R"(job "J": queue is missing)"},
      {with_jobs(R"({"id": "J", "queue": "S"})"), R"(job "J": queue "S" is not in queues)"},
      {with_jobs(R"({"id": "J", "queue": "Q", "other_queues": ["R"]},)"
                 "\n"
                 R"({"id": "J", "queue": "R"})"),
       R"(3:1: job "J" is listed twice)"},
      {with_jobs("") + "\n{}", "3:1: there is more text"},
      {with_jobs("") + "\nrubbish", "3:1: there is more text"},
      {with_jobs(R"({"id": "J" "queue": "Q"})"), "2:18: not valid JSON"},
      {with_jobs("{\"id\": \"caf\xE9\"}"),
       "2:13: not valid JSON: invalid string: ill-formed UTF-8"},
      {start + R"("jobs": )" + std::string(100'000, '[') + "}", "not valid JSON"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_NE(refusal(text).find(cause), std::string::npos) << cause << "\n" << refusal(text);
  }
}

TEST(BadSnapshot, OneCutShortAnywhereIsRefused) {
  const std::string whole = every_field;
  for (std::size_t length = 0; length + 1 < whole.size(); ++length) {
    EXPECT_TRUE(refusal(whole.substr(0, length)).starts_with("s.json:")) << length;
  }
}

}  // namespace
}  // namespace runorder::harness
