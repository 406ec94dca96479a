// The interface itself: loading, what a host may pass, and what it may not.
#include <array>
#include <clocale>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>

#include "tests/abi/site.h"
#include "tests/support/library.h"
#include "tests/support/process.h"

namespace runorder::test_support {
namespace {

TEST(Loading, OneSymbolIsExported) {
  const Finished symbols =
      run_program({"nm", "-D", "--defined-only", "-j", build_path("lib/librunorder.so")});
  EXPECT_EQ(symbols.out, "runorder_get_api\n") << symbols;
}

TEST(Loading, TheExampleHostOrdersItsJobs) {
  const Finished host =
      run_program({build_path("bin/example_host"), build_path("lib/librunorder.so")});
  ASSERT_EQ(host.status, 0) << host;
  EXPECT_TRUE(has(host.out, "101 started"));
  EXPECT_TRUE(has(host.out, "102 needs_cpus"));
  EXPECT_TRUE(has(host.out, "103 started"));
  const std::string manual = read_file(source_path("docs/writing-a-host.md"));
  EXPECT_TRUE(has(manual, read_file(source_path("hooks/example/host.c"))));
}

TEST(Open, ABadConfigurationGivesNoInstanceAndAMessageCutToFit) {
  const host::Library library = load_library();
  const runorder_options options{
      .size = sizeof options, .config_path = "site.conf", .config_text = "\nround_robbin = true;"};
  int stale = 0;
  auto* instance = reinterpret_cast<runorder_instance*>(&stale);
  std::array<char, 13> error{};
  error.fill('x');
  EXPECT_EQ(library.api().open(&options, &instance, error.data(), 12), RUNORDER_BAD_CONFIG);
  EXPECT_EQ(instance, nullptr);
  EXPECT_STREQ(error.data(), "site.conf:2");
  EXPECT_EQ(error.back(), 'x');
  EXPECT_EQ(library.api().open(&options, &instance, nullptr, 99), RUNORDER_BAD_CONFIG);
}

TEST(Open, BadOptionsAreRefused) {
  const host::Library library = load_library();
  const runorder_api& api = library.api();
  runorder_instance* instance = nullptr;
  runorder_options options{};
  EXPECT_EQ(api.open(nullptr, &instance, nullptr, 0), RUNORDER_BAD_CALL);
  EXPECT_EQ(api.open(&options, &instance, nullptr, 0), RUNORDER_BAD_CALL);
  options.size = sizeof options;
  EXPECT_EQ(api.open(&options, nullptr, nullptr, 0), RUNORDER_BAD_CALL);
  options.flags = 64;
  EXPECT_EQ(api.open(&options, &instance, nullptr, 0), RUNORDER_BAD_CALL);
  options.flags = 0;
  EXPECT_EQ(api.open(&options, &instance, nullptr, 0), RUNORDER_OK);
  api.close(instance);
}

class Calls : public testing::Test {
 protected:
  Calls() {
    site.queued("a", "ann");
    site.queued("b", "bob");
    cycle = site.table.cycle();
  }

  // The cycle is refused, and the next one works.
  void expect_refused(const std::function<void(runorder_cycle&)>& spoil, std::string_view text) {
    runorder_cycle spoilt = cycle;
    spoil(spoilt);
    EXPECT_TRUE(
        fails([&] { site.instance.run(spoilt, RUNORDER_MODE_FULL); }, RUNORDER_BAD_CALL, text));
    EXPECT_TRUE(fails([&] { site.why("a"); }, RUNORDER_BAD_CALL, "cycle"));
    EXPECT_EQ(site.run(t0), (Ids{"a", "b"}));
  }

  Site site{flat_policy()};
  const runorder_api& api = site.instance.api();
  runorder_instance* handle = site.instance.handle();
  runorder_cycle cycle{};
};

TEST_F(Calls, ANullInstanceIsRefusedByEveryCall) {
  runorder_result result{.size = sizeof result};
  runorder_rules rules{.size = sizeof rules};
  std::uint32_t number = 0;
  const char* text = nullptr;
  for (const runorder_status status :
       {api.reload(nullptr), api.save(nullptr), api.register_name(nullptr, "a", 1, &number),
        api.run(nullptr, &cycle, RUNORDER_MODE_FULL, &result),
        api.begin(nullptr, &cycle, RUNORDER_MODE_FULL), api.next(nullptr, &number),
        api.report(nullptr, RUNORDER_OUTCOME_STARTED), api.end(nullptr, &result),
        api.describe_job(nullptr, 0, &text), api.explain_job(nullptr, 0, &text),
        api.get_rules(nullptr, t0, &rules), api.list_settings(nullptr, nullptr, nullptr),
        api.list_notices(nullptr, t0, nullptr, nullptr),
        api.list_policies(nullptr, nullptr, nullptr),
        api.list_shares(nullptr, t0, nullptr, nullptr),
        api.set_usage(nullptr, t0, nullptr, 0, 0)}) {
    EXPECT_EQ(status, RUNORDER_BAD_CALL);
  }
  api.close(nullptr);
  EXPECT_TRUE(has(api.last_error(nullptr), "NULL"));
  EXPECT_STREQ(api.state_path(nullptr), "");
}

TEST_F(Calls, NullArgumentsAreRefused) {
  runorder_result result{.size = sizeof result};
  runorder_name name = 0;
  site.run(t0);
  for (const runorder_status status :
       {api.describe_job(handle, 0, nullptr), api.explain_job(handle, 0, nullptr),
        api.register_name(handle, nullptr, 1, &name), api.register_name(handle, "a", 1, nullptr),
        api.run(handle, nullptr, RUNORDER_MODE_FULL, &result),
        api.run(handle, &cycle, RUNORDER_MODE_FULL, nullptr),
        api.begin(handle, nullptr, RUNORDER_MODE_FULL), api.next(handle, nullptr),
        api.get_rules(handle, t0, nullptr), api.list_settings(handle, nullptr, nullptr),
        api.list_notices(handle, t0, nullptr, nullptr), api.list_policies(handle, nullptr, nullptr),
        api.list_shares(handle, t0, nullptr, nullptr),
        api.set_usage(handle, t0, nullptr, 1, sizeof(runorder_usage_change))}) {
    EXPECT_EQ(status, RUNORDER_BAD_CALL);
  }
  EXPECT_STREQ(api.last_error(handle), "changes is NULL");
}

TEST_F(Calls, ACycleThatCannotBeReadIsRefused) {
  using Cycle = runorder_cycle;
  expect_refused([](Cycle& c) { c.size = 0; }, "cycle.size is 0");
  expect_refused([](Cycle& c) { c.size = UINT32_MAX; }, "cycle.size");
  expect_refused([](Cycle& c) { c.jobs = nullptr; }, "cycle.jobs is NULL");
  expect_refused([](Cycle& c) { c.queues = nullptr; }, "cycle.queues is NULL");
  expect_refused([](Cycle& c) { c.pools = nullptr; }, "cycle.pools is NULL");
  expect_refused([](Cycle& c) { c.job_size -= 8; }, "row size of cycle.jobs");
  expect_refused([](Cycle& c) { c.job_size += 4; }, "row size of cycle.jobs");
  expect_refused([](Cycle& c) { c.queue_size = 0; }, "row size of cycle.queues");
  expect_refused([](Cycle& c) { c.pool_size = 1 << 20; }, "row size of cycle.pools");
  expect_refused([](Cycle& c) { c.jobs = reinterpret_cast<const runorder_job*>(&c.jobs->ngpus); },
                 "not aligned");
  expect_refused([](Cycle& c) { c.now = -1; }, "now is -1");
  expect_refused([](Cycle& c) { c.now = t0 * 1000; }, "epoch seconds");
  expect_refused([](Cycle& c) { c.resource_count = 1, c.resource_names = nullptr; }, "NULL");
  expect_refused([](Cycle& c) { c.has_usage_seeds = 1, c.usage_seed_count = 1; }, "NULL");
}

TEST_F(Calls, BadPoolsQueuesAndSeedsAreRefused) {
  const runorder_pool pool{.ncpus = -7};
  expect_refused([&](runorder_cycle& c) { c.pools = &pool; }, "-7");
  const runorder_queue in_no_pool{.name = site.table.name("q"), .pool = 5};
  expect_refused([&](runorder_cycle& c) { c.queues = &in_no_pool; }, "pool");
  const runorder_queue unregistered{.name = 999'999};
  expect_refused([&](runorder_cycle& c) { c.queues = &unregistered; }, "name");
  for (const runorder_usage_seed seed : {runorder_usage_seed{nullptr, 1}, {"ann", NAN}}) {
    expect_refused(
        [&](runorder_cycle& c) {
          c.has_usage_seeds = c.usage_seed_count = 1, c.usage_seeds = &seed;
        },
        "usage");
  }
}

TEST_F(Calls, NumbersOutsideAnEnumAreRefused) {
  runorder_result result{.size = sizeof result};
  EXPECT_EQ(api.run(handle, &cycle, static_cast<runorder_mode>(3), &result), RUNORDER_BAD_CALL);
  EXPECT_EQ(api.begin(handle, &cycle, RUNORDER_MODE_RANK), RUNORDER_BAD_CALL);
  site.instance.begin(cycle, RUNORDER_MODE_FULL);
  site.instance.next();
  // As a C host calls it.
  const auto report =
      reinterpret_cast<runorder_status (*)(runorder_instance*, unsigned)>(api.report);
  EXPECT_EQ(report(handle, 256), RUNORDER_BAD_CALL);
  EXPECT_STREQ(api.reason_code(9999), "unknown");
}

TEST_F(Calls, CallsOutOfOrderAreRefused) {
  host::Instance& instance = site.instance;
  EXPECT_TRUE(fails([&] { instance.next(); }, RUNORDER_BAD_CALL, "begin()"));
  EXPECT_TRUE(fails([&] { instance.end(); }, RUNORDER_BAD_CALL, "begin()"));
  EXPECT_TRUE(fails([&] { instance.describe_job(0); }, RUNORDER_BAD_CALL, "cycle"));
  instance.begin(cycle, RUNORDER_MODE_FULL);
  EXPECT_TRUE(fails([&] { instance.reload(); }, RUNORDER_BAD_CALL, "end()"));
  EXPECT_TRUE(fails([&] { instance.save(); }, RUNORDER_BAD_CALL, "end()"));
  EXPECT_TRUE(fails([&] { instance.report(RUNORDER_OUTCOME_STARTED); }, RUNORDER_BAD_CALL, ""));
  EXPECT_EQ(site.run(t0), (Ids{"a", "b"}));
  EXPECT_TRUE(fails([&] { instance.explain_job(2); }, RUNORDER_BAD_CALL, ""));
}

TEST_F(Calls, ARefusedBeginEndsTheCycleBeforeIt) {
  site.instance.begin(cycle, RUNORDER_MODE_FULL);
  EXPECT_EQ(api.begin(handle, nullptr, RUNORDER_MODE_FULL), RUNORDER_BAD_CALL);
  EXPECT_TRUE(fails([&] { site.instance.next(); }, RUNORDER_BAD_CALL, "begin()"));
  EXPECT_NO_THROW(site.instance.save());
}

TEST_F(Calls, TheInteractiveCallsGiveTheBatchResult) {
  site.queued("wide", "cy", 100);
  site.instance.begin(site.table.cycle(), RUNORDER_MODE_FULL);
  Ids started;
  for (std::uint32_t job = 0; (job = site.instance.next()) != RUNORDER_NO_JOB;) {
    started.emplace_back(site.table.job_id(job));
    site.instance.report(RUNORDER_OUTCOME_STARTED);
  }
  site.result = site.instance.end();
  EXPECT_EQ(site.reason("wide"), "never_fits");
  EXPECT_EQ(site.result.hold_back, nullptr);
  EXPECT_EQ(started, (Ids{"a", "b"}));
  EXPECT_EQ(site.run(t0), started);
}

TEST_F(Calls, ANewerHostMayPassLongerStructs) {
  struct LongerJob {
    runorder_job job;
    std::int64_t more = -1;
  };
  struct LongerResult {
    runorder_result result{.size = sizeof(LongerResult)};
    std::int64_t more = 42;
  } longer;
  const std::array<LongerJob, 2> jobs{{{{.id = 1, .ncpus = 1}}, {{.ncpus = 1, .priority = 5}}}};
  cycle.jobs = &jobs[0].job;
  cycle.job_size = sizeof(LongerJob);
  ASSERT_EQ(api.run(handle, &cycle, RUNORDER_MODE_FULL, &longer.result), RUNORDER_OK);
  ASSERT_EQ(longer.result.started_count, 2U);
  EXPECT_EQ(longer.result.started[0], 1U);
  EXPECT_EQ(longer.result.size, sizeof longer);
  EXPECT_EQ(longer.more, 42);
}

TEST_F(Calls, AMalformedJobIsSetAsideAndTheRestAreOrdered) {
  site.queued("negative").ncpus = -1;
  site.queued("huge").mem_kb = std::numeric_limits<std::int64_t>::max();
  site.queued("no queue").queue = 77;
  site.queued("no user").user = 999'999;
  site.queued("no state").state = 99;
  site.queued("no time").submit_time = -5;
  runorder_job& no_number = site.queued("no number");
  no_number.flags = RUNORDER_JOB_HAS_CHARGE;
  no_number.charge = NAN;
  EXPECT_EQ(site.run(t0), (Ids{"a", "b"}));
  EXPECT_EQ(site.result.malformed_count, 7U);
  EXPECT_EQ(site.reason("no user"), "malformed");
  EXPECT_TRUE(has(site.why("negative"), "-1"));
}

TEST_F(Calls, NamesKeepTheirHandles) {
  runorder_name empty = 9;
  EXPECT_EQ(api.register_name(handle, nullptr, 0, &empty), RUNORDER_OK);
  EXPECT_EQ(empty, 0U);
  const runorder_name ann = site.instance.register_name("ann");
  site.instance.reload();
  EXPECT_EQ(site.instance.register_name(std::string_view("anne", 3)), ann);
  EXPECT_NE(site.instance.register_name("Ann"), ann);
  EXPECT_TRUE(fails([&] { site.instance.register_name({"a\0b", 3}); }, RUNORDER_BAD_CALL, "NUL"));
}

TEST_F(Calls, AnExceptionFromAVisitorDoesNotGetOut) {
  EXPECT_EQ(api.list_policies(
                handle, [](void*, const runorder_policy*) { throw 1; }, nullptr),
            RUNORDER_SYSTEM_ERROR);
}

TEST(Rules, FollowThePeriod) {
  Site site(R"(timezone = "UTC"; prime_hours = { weekday = "06:00-17:00"; };
               strict_ordering = { prime = true; non_prime = false; };
               site_resources = ["licences"];)");
  const runorder_rules prime = site.instance.get_rules(t0);
  EXPECT_EQ(prime.period_end, t0 + 7 * hour);
  EXPECT_EQ(prime.strict_ordering, 1);
  EXPECT_EQ(prime.may_hold_back, 1U);
  ASSERT_EQ(prime.site_resource_count, 1U);
  EXPECT_STREQ(prime.site_resources[0], "licences");
  const runorder_rules night = site.instance.get_rules(t0 + 7 * hour);
  EXPECT_EQ(night.period, RUNORDER_NON_PRIME);
  EXPECT_EQ(night.strict_ordering, 0);
  EXPECT_EQ(night.may_hold_back, 0U);
  EXPECT_EQ(Site("").instance.get_rules(t0).strict_ordering, RUNORDER_UNSET);
  EXPECT_EQ(Site(flat_policy("compute_reservation = 5;")).instance.get_rules(t0).has_reserve, 1U);
}

TEST(Rules, SayWheneverARankingMayHoldBack) {
  for (const std::string& config :
       {std::string("strict_ordering = true;"), std::string("strict_per_queue = true;"),
        std::string("max_job_check = 1;"), std::string("max_wait_seconds = 5;"),
        std::string("dedicated_queue_prefix = \"q\";"), flat_policy("kind = \"tree\";"),
        flat_policy("compute_reservation = 99;")}) {
    Site site(config);
    site.running("r", "ann", 60, t0).walltime_seconds = hour;
    site.queued("wide", "bob", 64);
    site.queued("narrow", "cy").submit_time = t0;
    site.run(t0, RUNORDER_MODE_RANK);
    EXPECT_EQ(site.result.hold_back[site.row("narrow")], 1) << config;
    EXPECT_EQ(site.instance.get_rules(t0).may_hold_back, 1U) << config;
  }
}

TEST(Guest, TheThreadKeepsItsLocale) {
  const locale_t own = ::newlocale(LC_ALL_MASK, "C.UTF-8", nullptr);
  ASSERT_NE(own, nullptr);
  const locale_t before = ::uselocale(own);
  Site(flat_policy()).instance.reload();
  EXPECT_EQ(::uselocale(before), own);
  ::freelocale(own);
}

}  // namespace
}  // namespace runorder::test_support
