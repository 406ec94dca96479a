#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hooks/common/cycle_table.h"
#include "hooks/common/instance.h"
#include "tests/support/files.h"
#include "tests/support/text.h"

namespace runorder::test_support {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

inline constexpr std::int64_t t0 = 1'799'056'800;  // Monday 4 January 2027, 10:00 UTC
inline constexpr std::int64_t hour = 3600;
inline constexpr std::int64_t day = 24 * hour;

// Each has one policy, "p", that counts CPU-seconds by user. `more` are further keys of the policy.
std::string flat_policy(std::string_view more = "share_decay_seconds = 604800;");
std::string tree_policy(std::string_view more = "decay_seconds = 0;");

using Ids = std::vector<std::string>;

// A small scheduler, with one pool of 64 CPUs and a queue "q", that drives the built library.
class Site {
 public:
  explicit Site(const std::string& config_text, const std::string& ledger = "",
                std::uint32_t flags = 0);
  explicit Site(host::InstanceOptions options);

  runorder_job& queued(std::string_view id, std::string_view user = "", std::int32_t ncpus = 1);
  runorder_job& running(std::string_view id, std::string_view user, std::int32_t ncpus,
                        std::int64_t start);
  runorder_job& finished(std::string_view id, std::string_view user, std::int32_t ncpus,
                         std::int64_t start, std::int64_t end);
  runorder_job& job(std::string_view id) { return table.jobs.at(row(id)); }
  void set_cpus(std::int64_t ncpus) { table.pools[0].ncpus = ncpus; }
  void remove_jobs();

  // Returns the jobs that start.
  Ids run(std::int64_t now, runorder_mode mode = RUNORDER_MODE_FULL);
  void run_and_save(std::int64_t now);
  void set_usage(const char* share, double history, std::int64_t now);

  // About the last cycle.
  Ids order() const { return ids({result.order, result.order_count}); }
  std::string reason(std::string_view id) const;
  std::string why(std::string_view id) { return std::string(instance.describe_job(row(id))); }
  std::uint32_t row(std::string_view id) const;
  // At `now`, by default the last cycle's. Its texts are null, and all is 0 if there is none.
  runorder_share share(std::string_view name, std::int64_t now = 0);
  // The lines of the log that hold the text.
  std::size_t times_logged(std::string_view text) const;

  std::vector<std::string> log;
  host::Instance instance;
  host::CycleTable table;
  runorder_result result{};

 private:
  host::InstanceOptions logging_here(host::InstanceOptions options);
  Ids ids(std::span<const std::uint32_t> rows) const;
};

// Passes if the call fails with that status, and its message holds the text.
testing::AssertionResult fails(const std::function<void()>& call, runorder_status status,
                               std::string_view text);

// Runs part of a test in a child process, where it may lower its own limits and rights.
void in_child(const std::function<void()>& part);

}  // namespace runorder::test_support
