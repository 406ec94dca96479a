// Runs each scenario in a sandbox of its own, several at a time: they mostly wait for Slurm.

#include <fnmatch.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <map>

#include "tests/slurm/cluster/cluster.h"
#include "tests/slurm/cluster/sandbox.h"
#include "tests/support/files.h"

namespace {

using namespace runorder;

constexpr std::size_t most_at_once = 10;

test_slurm::Words chosen_scenarios() {
  const test_slurm::Words patterns = test_slurm::split(GTEST_FLAG_GET(filter), ':');
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  test_slurm::Words names;
  for (int suite = 0; suite < all.total_test_suite_count(); ++suite) {
    for (int test = 0; test < all.GetTestSuite(suite)->total_test_count(); ++test) {
      const testing::TestInfo& info = *all.GetTestSuite(suite)->GetTestInfo(test);
      const std::string name = std::string(info.test_suite_name()) + "." + info.name();
      if (std::ranges::any_of(patterns, [&](const std::string& pattern) {
            return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
          })) {
        names.push_back(name);
      }
    }
  }
  return names;
}

pid_t start_scenario(const std::string& name, const std::string& output_path) {
  std::cout.flush();
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (std::freopen(output_path.c_str(), "w", stdout) == nullptr) _exit(1);
  GTEST_FLAG_SET(filter, name);
  _exit(test_slurm::run_in_sandbox([] { return RUN_ALL_TESTS(); }));
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();

  const test_support::TempFolder outputs;
  std::map<pid_t, std::string> running;
  int result = 0;
  const auto finish_one = [&] {
    int status = 0;
    const auto ended = running.extract(wait(&status));
    if (ended.empty()) return;
    std::cout << test_support::read_file(outputs.path(ended.mapped()));
    if (status == 0) return;
    std::cout << "Failed: " << ended.mapped() << '\n';
    result = 1;
  };
  for (const std::string& name : chosen_scenarios()) {
    while (running.size() == most_at_once) finish_one();
    running[start_scenario(name, outputs.path(name))] = name;
  }
  while (!running.empty()) finish_one();
  return result;
}
