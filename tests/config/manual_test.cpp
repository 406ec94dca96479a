// The manual and the examples in conf/ against the reader.
#include <filesystem>
#include <set>

#include "tests/config/loading.h"
#include "tests/support/files.h"
#include "tests/support/text.h"

namespace runorder {
namespace {

using test_support::read_file;
using test_support::source_path;

using test_support::between;

std::string manual() { return read_file(source_path("docs/configuration.md")); }

// The names in the first column of the manual's tables.
std::set<std::string> documented_names() {
  std::set<std::string> names;
  for (const std::string& cell : between(manual(), "\n| `", " |")) {
    for (const std::string& name : between("`" + cell, "`", "`")) {
      names.insert(name);
    }
  }
  return names;
}

std::set<std::string> names_that_the_reader_knows() {
  std::set<std::string> names{"policies"};
  for (const SettingRow& row : load("").settings) {
    names.insert(row.key);
  }
  for (const FieldName& variable : field_names) {
    names.emplace(variable.name);
  }
  // The message about an unknown key lists the known ones.
  for (const char* text :
       {"queues = { zz = 1; };", "prime_hours = { zz = 1; };", "dedicated_windows = { zz = 1; };",
        "policies = { zz = 1; };", R"(policies = { name = "p"; tags = ({ zz = 1; }); };)",
        R"(policies = { name = "p"; charge = { zz = 1; }; };)",
        R"(policies = { name = "p"; shares = { zz = 1; }; };)",
        R"(policies = { name = "p"; kind = "tree"; tree = { zz = 1; }; };)"}) {
    const std::string error = error_of(text);
    const auto keys = between(error.substr(error.find("; use ")), "\"", "\"");
    names.insert(keys.begin(), keys.end());
  }
  return names;
}

TEST(ConfigManual, HasEveryKeyAndVariableAndNoOther) {
  EXPECT_EQ(documented_names(), names_that_the_reader_knows());
}

TEST(ConfigManual, GivesEachPerPeriodOptionsDefault) {
  const std::string text = manual();
  std::size_t options = 0;
  for (const SettingRow& row : load("").settings) {
    const std::string cells = between(text, "\n| `" + row.key + "` |", "\n").at(0);
    if (!has(error_of(row.key + " = { zz = 1; };"), "\"non_prime\"")) {
      EXPECT_FALSE(has(cells, "| P |"));
      continue;
    }
    EXPECT_TRUE(has(cells, "| `" + row.prime_value + "` | P |"));
    ++options;
  }
  EXPECT_GT(options, 20);
}

TEST(ConfigManual, EveryExampleLoads) {
  const auto examples = between(manual(), "```libconfig\n", "```");
  EXPECT_GT(examples.size(), 5);
  for (const std::string& example : examples) {
    EXPECT_EQ(notices_at(load(example).notices, utc(2027, 1, 4)), std::vector<std::string>{})
        << example;
  }
}

TEST(ConfigExamples, LoadWithoutANotice) {
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("conf"))) {
    if (entry.path().extension() == ".conf") {
      EXPECT_EQ(notices_at(load_config_file(entry.path()).notices, utc(2027, 1, 4)),
                std::vector<std::string>{});
      ++files;
    }
  }
  EXPECT_GE(files, 4);
}

}  // namespace
}  // namespace runorder
