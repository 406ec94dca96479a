// Running out of memory, and not growing.
#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <filesystem>

#include "tests/abi/site.h"
#include "tests/support/allocations.h"
#include "tests/support/library.h"

namespace runorder::test_support {
namespace {

using allocations::Shortage;

constexpr const char* every_rule = R"(
  timezone = "Europe/Berlin"; prime_hours = { weekday = "06:00-17:30"; };
  round_robin = true; round_robin_resume = true; strict_ordering = true; backfill_depth = 2;
  formula = "queue_priority + ncpus / 100"; max_wait_seconds = 100000; set_aside_after = 3;
  fair_share = "p"; queues = ( { name = "q2"; fair_share = "flat"; } );
  policies = (
    { name = "p"; kind = "tree"; usage = "ncpus * walltime"; unknown_shares = 1; decay_seconds = 0;
      tree = ( { name = "g"; shares = 3; }, { name = "u0"; parent = "g"; shares = 1; } ); },
    { name = "flat"; share_by = "account"; compute_reservation = 10;
      shares = ( { id = "a*"; } ); } );)";

// Users u0 to u3 and accounts a0 to a3 each have two CPUs running since t0.
void fill(Site& site, int queued_jobs) {
  const std::uint32_t second_queue = site.table.add_queue("q2");
  for (int number = 0; number < 8 + queued_jobs; ++number) {
    const std::string id = std::to_string(number);
    const std::string owner = std::to_string(number / 2 % 4);
    runorder_job& job = number < 8 ? site.running(id, "u" + owner, 2, t0)
                                   : site.queued(id, "u" + owner, 1 + number % 5 * 6);
    job.account = site.table.name("a" + owner);
    job.queue = number % 2 == 0 ? 0 : second_queue;
    job.walltime_seconds = 1000 + number * 37 % 500;
    job.submit_time = t0;
  }
}

// Makes each allocation of `call` fail in turn, on a new site each time. Afterwards the site must
// order and charge as one that never failed.
void fail_each_allocation(const std::function<runorder_status(Site&, const runorder_cycle&)>& call,
                          const std::function<void(Site&)>& prepare = {},
                          const std::string& ledger = "") {
  const host::Library library = load_library();
  const auto started_later = [&](Site& site) {
    Ids started = site.run(t0 + 200, RUNORDER_MODE_RANK);
    std::ranges::sort(started);
    return started;
  };
  for (const Shortage shortage : {Shortage::once, Shortage::lasting}) {
    std::int64_t count = 0;
    for (bool failed = true; failed; count += is_sanitized && count > 100 ? 7 : 1) {
      if (!ledger.empty()) std::filesystem::remove(ledger);
      Site site(every_rule, ledger);
      fill(site, 20);
      site.log.reserve(10);
      if (prepare) prepare(site);
      site.table.now = t0 + 100;
      const runorder_cycle cycle = site.table.cycle();
      allocations::fail_after(count, shortage);
      const runorder_status status = call(site, cycle);
      failed = allocations::stop_failing();
      ASSERT_TRUE(status == RUNORDER_OK || (failed && status == RUNORDER_NO_MEMORY))
          << "allocation " << count << ": "
          << site.instance.api().last_error(site.instance.handle());

      site.instance.save();
      ASSERT_FALSE(started_later(site).empty());
      ASSERT_EQ(site.result.order_count, 20U) << "allocation " << count;
      ASSERT_EQ(site.share("u1").total, 400) << "allocation " << count;
      ASSERT_EQ(site.share("a2").total, 400) << "allocation " << count;
    }
    EXPECT_GT(count, 3);
  }
}

runorder_status run_and_explain(Site& site, const runorder_cycle& cycle, runorder_mode mode) {
  const runorder_api& api = site.instance.api();
  runorder_result result{.size = sizeof result};
  const char* text = nullptr;
  const runorder_status status = api.run(site.instance.handle(), &cycle, mode, &result);
  return status != RUNORDER_OK ? status : api.explain_job(site.instance.handle(), 20, &text);
}

TEST(OutOfMemory, InABatchCycle) {
  for (const runorder_mode mode : {RUNORDER_MODE_STARTS, RUNORDER_MODE_FULL, RUNORDER_MODE_RANK}) {
    fail_each_allocation([mode](Site& site, const runorder_cycle& cycle) {
      return run_and_explain(site, cycle, mode);
    });
  }
}

TEST(OutOfMemory, InAnInteractiveCycle) {
  fail_each_allocation([](Site& site, const runorder_cycle& cycle) {
    const runorder_api& api = site.instance.api();
    runorder_instance* handle = site.instance.handle();
    runorder_status status = api.begin(handle, &cycle, RUNORDER_MODE_FULL);
    for (std::uint32_t job = 0; status == RUNORDER_OK;) {
      if ((status = api.next(handle, &job)) != RUNORDER_OK) break;
      if (job == RUNORDER_NO_JOB) return api.end(handle, nullptr);
      status = api.report(handle, job == 15 ? RUNORDER_OUTCOME_REJECTED : RUNORDER_OUTCOME_STARTED);
    }
    return status;
  });
}

TEST(OutOfMemory, InAReload) {
  fail_each_allocation(
      [](Site& site, const runorder_cycle&) {
        return site.instance.api().reload(site.instance.handle());
      },
      [](Site& site) { site.run(t0 + 50); });
}

TEST(OutOfMemory, InASaveThatMerges) {
  const TempFolder folder;
  const std::string ledger = folder.path("db");
  fail_each_allocation(
      [](Site& site, const runorder_cycle&) {
        return site.instance.api().save(site.instance.handle());
      },
      [&](Site& site) {
        site.run(t0 + 50);
        Site other(every_rule, ledger);
        other.set_usage("u0", 5, t0);
        other.instance.save();
      },
      ledger);
}

TEST(Growth, AWarmCycleAllocatesNothing) {
  for (const runorder_mode mode : {RUNORDER_MODE_STARTS, RUNORDER_MODE_FULL, RUNORDER_MODE_RANK}) {
    Site site(every_rule);
    fill(site, 100);
    for (int second = 0; second < 2000; second += 10) site.run(t0 + second, mode);
    runorder_cycle cycle = site.table.cycle();
    const std::int64_t before = allocations::made();
    for (int second = 0; second < 100; ++second, ++cycle.now) site.instance.run(cycle, mode);
    EXPECT_EQ(allocations::made() - before, 0) << "mode " << mode;
  }
}

TEST(Growth, NoneInAMillionCycles) {
  const int cycles = is_sanitized ? 5000 : 1'000'000;
  const TempFolder folder;
  Site site(every_rule, folder.path("db"));
  fill(site, 4);
  runorder_cycle cycle = site.table.cycle();
  std::int64_t early_peak = 0;
  for (int number = 1; number <= cycles; ++number) {
    cycle.now += 10;
    site.table.jobs.back().id = static_cast<std::uint64_t>(number);
    site.table.jobs.back().flags = RUNORDER_JOB_REJECT;
    site.instance.run(cycle, number % 2 == 0 ? RUNORDER_MODE_STARTS : RUNORDER_MODE_RANK);
    if (number % (cycles / 50) == 0) site.instance.save();
    if (number <= cycles / 2) early_peak = std::max(early_peak, allocations::live_bytes());
  }
  EXPECT_EQ(site.share("u1", cycle.now).total, 2.0 * 10 * cycles);
  if (!is_sanitized) {  // which ends before the first rejections expire
    EXPECT_LE(allocations::live_bytes(), early_peak + 1024);
  }
}

// Of C libraries too. glibc counts its cache of small freed blocks as in use, so that is filled
// first.
std::size_t heap_in_use() {
  for (std::size_t size = 8; size <= 1032; size += 16) {
    const std::vector<std::vector<char>> blocks(8, std::vector<char>(size));
  }
  return ::mallinfo2().uordblks;
}

TEST(Growth, NoneInAThousandLoadsAndUnloads) {
  const TempFolder folder;
  const std::string config = every_rule + std::string(R"(
      log_file = "log"; metrics_file = "metrics"; state_file = "db";)");
  const std::string path = folder.write("site.conf", config);
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto rounds = [&](int count) {
    for (int round = 0; round < count; ++round) {
      Site site(host::InstanceOptions{.config_path = path});
      fill(site, 4);
      site.run_and_save(t0);
      EXPECT_TRUE(fails([&] { site.instance.next(); }, RUNORDER_BAD_CALL, ""));
    }
  };
  rounds(20);
  const std::size_t heap = heap_in_use();
  const auto files = open_files();
  rounds(is_sanitized ? 20 : 1000);
  EXPECT_EQ(::dlopen(build_path("lib/librunorder.so").c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr);
  EXPECT_LE(heap_in_use(), heap + 8192);
  EXPECT_EQ(open_files(), files);
}

}  // namespace
}  // namespace runorder::test_support
