// Each stated limit is refused by a process that may take only 256 MiB more than it has.
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "tests/abi/site.h"
#include "tests/support/process.h"

namespace runorder::test_support {
namespace {

void under_memory_cap(const std::function<void()>& part, rlim_t mebibytes = 256) {
  in_child([&] {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t bytes = pages * static_cast<rlim_t>(::getpagesize()) + (mebibytes << 20);
    const rlimit cap{bytes, bytes};
    // The sanitizers' allocators cannot work under a cap.
    ASSERT_TRUE(is_sanitized || ::setrlimit(RLIMIT_AS, &cap) == 0);
    part();
  });
}

std::string repeated(int count, const std::function<std::string(const std::string&)>& item) {
  std::string text;
  for (int number = 0; number < count; ++number) {
    text += (number > 0 ? "," : "") + item(std::to_string(number));
  }
  return text;
}

void expect_config_refused(const std::string& text, std::string_view limit,
                           rlim_t mebibytes = 256) {
  under_memory_cap([&] { EXPECT_TRUE(fails([&] { Site{text}; }, RUNORDER_BAD_CONFIG, limit)); },
                   mebibytes);
}

std::string sparse_file(const TempFolder& folder, std::string_view name) {
  std::string path = folder.write(name, "");
  std::filesystem::resize_file(path, std::uintmax_t{5} << 30);
  return path;
}

TEST(Limits, RowsOfACycle) {
  under_memory_cap([] {
    Site site("");
    site.queued("a");
    const auto refuses = [&](std::uint32_t runorder_cycle::*count, std::uint32_t limit) {
      runorder_cycle cycle = site.table.cycle();
      cycle.*count = limit + 1;
      return fails([&] { site.instance.run(cycle, RUNORDER_MODE_FULL); }, RUNORDER_BAD_CALL,
                   "the limit is " + std::to_string(limit));
    };
    EXPECT_TRUE(refuses(&runorder_cycle::job_count, 16'000'000));
    EXPECT_TRUE(refuses(&runorder_cycle::queue_count, 10'000));
    EXPECT_TRUE(refuses(&runorder_cycle::pool_count, 10'000));
    EXPECT_TRUE(refuses(&runorder_cycle::resource_count, 256));
    for (int queue = 1; queue < 10'000; ++queue) site.table.add_queue(std::to_string(queue));
    EXPECT_EQ(site.run(t0), Ids{"a"});
  });
}

TEST(Limits, LengthOfAName) {
  under_memory_cap([] {
    Site site("");
    EXPECT_NE(site.instance.register_name(std::string(1024, 'x')), 0U);
    EXPECT_TRUE(fails([&] { site.instance.register_name(std::string(1025, 'x')); },
                      RUNORDER_BAD_CALL, "the limit is 1024"));
  });
}

TEST(Limits, NumberOfNames) {
  if (is_sanitized) GTEST_SKIP() << "too slow without optimisation";
  under_memory_cap(
      [] {
        Site site("");
        const auto register_too_many = [&] {
          for (int name = 0; name <= 4'000'000; ++name) {
            site.instance.register_name(std::to_string(name));
          }
        };
        EXPECT_TRUE(fails(register_too_many, RUNORDER_BAD_CALL, "4000000"));
        site.queued("a", "7");
        EXPECT_EQ(site.run(t0), Ids{"a"});
      },
      512);
}

TEST(Limits, Policies) {
  const auto policy = [](const std::string& number) { return "{name=\"p" + number + "\";}"; };
  expect_config_refused("policies=(" + repeated(1001, policy) + ");", "1000");
}

TEST(Limits, ListedShares) {
  if (is_sanitized) GTEST_SKIP() << "too slow without optimisation";
  const auto share = [](const std::string& number) { return "{id=\"" + number + "\";}"; };
  expect_config_refused(flat_policy("shares=(" + repeated(1'000'001, share) + ");"), "1000000",
                        1024);
}

TEST(Limits, DepthOfATree) {
  const auto node = [](const std::string& number) {
    const std::string parent = number == "0" ? "TREEROOT" : std::to_string(std::stoi(number) - 1);
    return "{name=\"" + number + "\";parent=\"" + parent + "\";shares=1;}";
  };
  EXPECT_NO_THROW(Site{tree_policy("tree=(" + repeated(64, node) + ");")});
  expect_config_refused(tree_policy("tree=(" + repeated(65, node) + ");"), "64 levels");
}

TEST(Limits, Nesting) {
  const std::string open(100'000, '(');
  const std::string close(100'000, ')');
  expect_config_refused("formula=\"" + open.substr(99'800) + "1" + close.substr(99'800) + "\";",
                        "100");
  expect_config_refused("policies=" + open + close + ";", "16");
}

TEST(Limits, SortKeysAndSiteResources) {
  const auto resource = [](const std::string& number) { return "\"r" + number + '"'; };
  const auto key = [](const std::string& number) { return "\"r" + number + " high\""; };
  expect_config_refused("site_resources=[" + repeated(257, resource) + "];", "256");
  expect_config_refused(
      "site_resources=[" + repeated(21, resource) + "];sort_keys=[" + repeated(21, key) + "];",
      "20");
}

TEST(Limits, SizesOfFiles) {
  const TempFolder folder;
  const std::string huge = sparse_file(folder, "huge");
  expect_config_refused("holidays=\"" + huge + "\";", "1 MiB");
  under_memory_cap([&] {
    EXPECT_TRUE(fails([&] { Site(host::InstanceOptions{.config_path = huge}); },
                      RUNORDER_BAD_CONFIG, "64 MiB"));
    Site site(flat_policy(), huge);
    EXPECT_TRUE(fails([&] { site.instance.save(); }, RUNORDER_STATE_ERROR, "limit is 4294967296"));
    const Finished import = run_runorder({"usage", "import", "--config", "/dev/null", huge});
    EXPECT_EQ(import.status, 1);
    EXPECT_TRUE(has(import.err, "256"));
  });
}

TEST(Limits, ACycleThatExceedsTheCapFailsAlone) {
  if (is_sanitized) GTEST_SKIP() << "needs a memory cap";
  Site site(flat_policy());
  site.running("r", "ann", 2, t0);
  site.run(t0 + 100);
  const std::vector<runorder_job> jobs(2'000'000, {.ncpus = 1});
  under_memory_cap(
      [&] {
        runorder_cycle cycle = site.table.cycle();
        cycle.jobs = jobs.data();
        cycle.job_count = static_cast<std::uint32_t>(jobs.size());
        EXPECT_TRUE(fails([&] { site.instance.run(cycle, RUNORDER_MODE_RANK); }, RUNORDER_NO_MEMORY,
                          "out of memory"));
        site.run(t0 + 200);
        EXPECT_EQ(site.share("ann").total, 400);
      },
      4);
}

}  // namespace
}  // namespace runorder::test_support
