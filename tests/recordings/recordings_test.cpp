// Runs the cases beside this file through the built command. README.md describes them.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "hooks/common/instance.h"
#include "tests/support/files.h"
#include "tests/support/library.h"
#include "tests/support/process.h"

namespace runorder {
namespace {

using nlohmann::json;
using namespace test_support;

struct Case {
  std::string name;
  std::string text;  // parsed only if the case is run

  friend std::ostream& operator<<(std::ostream& out, const Case& each) { return out << each.name; }
};

std::vector<Case> cases_in(const std::string& file) {
  constexpr std::string_view before_name = R"({"name":")";
  std::vector<Case> cases;
  std::istringstream lines(read_file(source_path("tests/recordings/" + file)));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t end = line.find('"', before_name.size());
    std::string name = line.substr(before_name.size(), end - before_name.size());
    std::ranges::replace(name, '-', '_');
    cases.push_back({name, line});
  }
  return cases;
}

std::vector<Case> calendars() {
  std::vector<Case> cases;
  for (const std::string file : {"periods.json", "dst.json"}) {
    for (const json& each : json::parse(read_file(source_path("tests/recordings/prime/" + file)))) {
      cases.push_back({each.at("name"), each.dump()});
    }
  }
  return cases;
}

Finished import_pbs(const json& pbs) {
  const TempFolder folder;
  folder.write("dedicated_time", "");  // an empty folder would be refused
  for (const auto& [name, text] : pbs.at("files").items()) {
    folder.write(name, text.get<std::string>());
  }
  std::vector<std::string> words{"import", "pbs", folder.path()};
  for (const auto& [name, value] : pbs.at("options").items()) {
    words.push_back("--" + name + "=" +
                    (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  return run_runorder(words);
}

Finished configuration_of(const json& recording) {
  if (recording.contains("pbs")) {
    return import_pbs(recording.at("pbs"));
  }
  if (recording.contains("aws")) {
    return run_runorder({"import", "aws", "-"}, {.input = recording.at("aws").dump()});
  }
  return {.out = recording.at("config")};
}

Finished order(const json& recording) {
  Finished config = configuration_of(recording);
  if (config.status != 0) {
    return config;
  }
  const TempFolder folder;
  return run_runorder({"order", "--json", "--config", folder.write("site.conf", config.out), "-"},
                      {.input = recording.at("snapshot").dump()});
}

json started_per_share(const json& jobs, const json& started) {
  std::map<std::string, int> counts;
  for (const json& job : jobs) {
    if (std::find(started.begin(), started.end(), job.at("id")) != started.end()) {
      ++counts[job.at("share")];
    }
  }
  return counts;
}

// The reasons of the jobs for which one is expected.
json reasons(const json& waiting, const json& expected) {
  json found = json::object();
  for (const auto& [id, reason] : expected.items()) {
    found[id] = waiting.contains(id) ? waiting.at(id).at("reason") : json();
  }
  return found;
}

json observe(const std::string& key, const json& expected, const json& result, const json& jobs) {
  if (key == "started_per_share") {
    return started_per_share(jobs, result.at("started"));
  }
  return key == "reasons" ? reasons(result.at("waiting"), expected) : result.at(key);
}

void expect_a_message_for_each_waiting_job(const json& result, const json& jobs) {
  const json& started = result.at("started");
  for (const json& job : jobs) {
    const std::string id = job.at("id");
    if (job.value("state", "queued") == "queued" &&
        std::find(started.begin(), started.end(), id) == started.end()) {
      EXPECT_NE(result.at("waiting").at(id).at("message"), "") << id;
    }
  }
}

void expect_refusal(const Finished& finished, const json& words) {
  EXPECT_EQ(finished.status, 1) << finished;
  for (const std::string word : words) {
    EXPECT_NE(finished.err.find(word), std::string::npos) << word << " is not in " << finished.err;
  }
}

bool may_differ_from_pbs(const json& recording) {
  const json& tags = recording.at("tags");
  return std::any_of(tags.begin(), tags.end(),
                     [](const json& tag) { return tag == "quirk" || tag == "undefined"; });
}

class Cycle : public testing::TestWithParam<Case> {};

TEST_P(Cycle, GivesTheExpectedOrder) {
  const json recording = json::parse(GetParam().text);
  json expected = recording.at("expected");
  if (recording.contains("ours")) {
    ASSERT_TRUE(may_differ_from_pbs(recording));
    expected.update(recording.at("ours"));
  }
  const Finished finished = order(recording);
  if (expected.contains("error")) {
    expect_refusal(finished, expected.at("error"));
    return;
  }
  ASSERT_EQ(finished.status, 0) << finished;
  const json result = json::parse(finished.out);
  const json& jobs = recording.at("snapshot").at("jobs");
  for (const auto& [key, value] : expected.items()) {
    EXPECT_EQ(observe(key, value, result, jobs).dump(), value.dump()) << key;
  }
  expect_a_message_for_each_waiting_job(result, jobs);
}

void expect_point(host::Instance& instance, const json& point) {
  const std::int64_t time = point.at(0);
  const runorder_rules rules = instance.get_rules(time);
  EXPECT_EQ(rules.period == RUNORDER_PRIME ? "prime" : "non_prime", point.at(1)) << "at " << time;
  const std::int64_t end = point.at(2).is_null() ? RUNORDER_NEVER : point.at(2).get<std::int64_t>();
  const bool pbs_misjudges_the_end = point.at(3);
  EXPECT_EQ(rules.period_end != end, pbs_misjudges_the_end) << "at " << time;
  if (rules.period_end != RUNORDER_NEVER) {
    EXPECT_EQ(instance.get_rules(rules.period_end - 1).period, rules.period) << "at " << time;
    EXPECT_NE(instance.get_rules(rules.period_end).period, rules.period) << "at " << time;
  }
}

class Calendar : public testing::TestWithParam<Case> {};

TEST_P(Calendar, GivesTheRecordedPeriods) {
  const json recording = json::parse(GetParam().text);
  json pbs{{"files", json::object()}, {"options", {{"timezone", recording.at("timezone")}}}};
  if (!recording.at("holidays").is_null()) {
    pbs["files"]["holidays"] = recording.at("holidays");
  }
  const Finished config = import_pbs(pbs);
  ASSERT_EQ(config.status, 0) << config;
  host::Instance instance(load_library(), {.config_text = config.out});
  for (const json& point : recording.at("points")) {
    expect_point(instance, point);
  }
}

INSTANTIATE_TEST_SUITE_P(Manuals, Cycle, testing::ValuesIn(cases_in("manuals.jsonl")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Designed, Cycle, testing::ValuesIn(cases_in("openpbs_designed.jsonl")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Random, Cycle, testing::ValuesIn(cases_in("openpbs_random.jsonl")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(OpenPbs, Calendar, testing::ValuesIn(calendars()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace runorder
