// Cycles through the loaded library, each beside the baselines on the same jobs.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <deque>

#include "hooks/common/instance.h"
#include "tests/bench/measure.h"
#include "tests/bench/workload.h"
#include "tests/support/library.h"

namespace runorder::bench {
namespace {

enum class Shares : std::uint8_t { none, flat, tree };
enum class Call : std::uint8_t { batch, interactive, rank };

struct Scenario {
  std::string name;
  std::string options;
  Shares shares = Shares::none;
  Shape shape;
};

const std::string round_robin = "round_robin = true;";
const std::string formula = "formula = \"priority + eligible_time / 3600 + ncpus * 2\";";
const std::string equal_shares = R"(fair_share = "p"; policies = ({ name = "p"; });)";
const std::string associations =
    R"(fair_share = "p"; policies = ({ name = "p"; share_by = "account_user"; });)";
const std::string easy = "strict_ordering = true; backfill_depth = 1;";
const std::string backfill = "strict_ordering = true; backfill_depth = 100;";

std::vector<Scenario> ordering_scenarios() {
  return {
      {"priority", ""},
      {"priority_sorted", "", Shares::none, {.queues = 1, .users = 1, .input = Input::sorted}},
      {"priority_tied", "", Shares::none, {.queues = 1, .users = 1, .input = Input::tied}},
      {"round_robin", round_robin},
      {"round_robin_1000_queues", round_robin, Shares::none, {.queues = 1000}},
      {"sort_keys", R"(by_queue = true; sort_keys = ["ncpus high", "walltime low"];)"},
      {"formula", formula},
      {"aws", "", Shares::flat},
      {"aws_skewed", "", Shares::flat, {.skewed = true}},
      {"aws_sorted", "", Shares::flat, {.input = Input::sorted}},
      {"aws_tied", "", Shares::flat, {.input = Input::tied}},
      {"aws_alike", equal_shares, Shares::none, {.input = Input::alike}},
      {"aws_associations", associations},
      {"aws_100000_shares", "", Shares::flat, {.users = 100'000}},
      {"aws_overdue", "max_wait_seconds = 518400;", Shares::flat},
      {"aws_round_robin", round_robin, Shares::flat},
      {"aws_round_robin_alike", round_robin + equal_shares, Shares::none, {.input = Input::alike}},
      {"aws_round_robin_4000_alike",
       round_robin + equal_shares,
       Shares::none,
       {.users = 4000, .input = Input::alike}},
      {"aws_round_robin_1000_queues", round_robin, Shares::flat, {.queues = 1000}},
      {"tree", "", Shares::tree},
      {"tree_alike", "", Shares::tree, {.input = Input::alike}},
      {"tree_100000_shares", "", Shares::tree, {.users = 100'000}},
      {"tree_round_robin", round_robin, Shares::tree},
      {"tree_formula", formula, Shares::tree},
  };
}

std::vector<Scenario> full_machine_scenarios() {
  return {
      {"priority_few_fit", "", Shares::none, {.machine = Machine::few_fit}},
      {"round_robin_few_fit", round_robin, Shares::none, {.machine = Machine::few_fit}},
      {"aws_few_fit", "", Shares::flat, {.machine = Machine::few_fit}},
      {"aws_round_robin_few_fit", round_robin, Shares::flat, {.machine = Machine::few_fit}},
      {"aws_none_fit", "", Shares::flat, {.machine = Machine::none_fit}},
      {"aws_easy", easy, Shares::flat, {.machine = Machine::busy}},
      {"priority_backfill", backfill, Shares::none, {.machine = Machine::busy}},
      {"aws_backfill", backfill, Shares::flat, {.machine = Machine::busy}},
      {"tree_backfill", backfill, Shares::tree, {.machine = Machine::busy}},
      {"round_robin_backfill", backfill + round_robin, Shares::none, {.machine = Machine::busy}},
  };
}

std::string config_of(const Scenario& scenario) {
  const std::uint32_t users = scenario.shape.users;
  if (scenario.shares == Shares::none) {
    return scenario.options;
  }
  return scenario.options +
         (scenario.shares == Shares::flat ? flat_policy(users) : tree_policy(users));
}

runorder_result run_cycle(host::Instance& instance, const runorder_cycle& cycle, Call call) {
  if (call != Call::interactive) {
    return instance.run(cycle, call == Call::rank ? RUNORDER_MODE_RANK : RUNORDER_MODE_STARTS);
  }
  instance.begin(cycle, RUNORDER_MODE_STARTS);
  while (instance.next() != RUNORDER_NO_JOB) {
    instance.report(RUNORDER_OUTCOME_STARTED);
  }
  return instance.end();
}

void time_cycles(benchmark::State& state, const Scenario& scenario, Call call) {
  const Shape& shape = scenario.shape;
  host::Instance instance(test_support::load_library(), {.config_text = config_of(scenario)});
  // A small table that came again and again would be learnt by the branch predictor.
  std::deque<host::CycleTable> tables;
  Baselines baselines;
  for (std::uint32_t seed = 0; seed < std::max(1U, 20'000 / shape.jobs); ++seed) {
    generate(shape, seed, tables.emplace_back(instance));
    baselines.score_users(tables.back(), shape.input == Input::tied);
  }
  const auto time_each = [&](const std::function<void(host::CycleTable&)>& work) {
    return cpu_seconds_of([&] { std::for_each(tables.begin(), tables.end(), work); }) /
           static_cast<double>(tables.size());
  };
  runorder_result result{};
  std::int64_t clock = now;
  const auto cycle = [&](host::CycleTable& table) {
    table.now = ++clock;
    result = run_cycle(instance, table.cycle(), call);
  };

  const std::size_t heap_before = heap_bytes();
  time_each(cycle);
  time_each(cycle);
  state.counters["bytes_per_job"] =
      static_cast<double>(heap_bytes() - heap_before) / static_cast<double>(tables[0].jobs.size());
  const std::size_t allocations_before = allocation_count();
  cycle(tables.back());
  state.counters["allocations"] = static_cast<double>(allocation_count() - allocations_before);

  std::vector<double> sort_ratios;
  std::vector<double> read_ratios;
  while (state.KeepRunning()) {
    const double sort = time_each([&](host::CycleTable& table) { baselines.sort(table); });
    const double read = time_each(Baselines::read);
    const double ours = time_each(cycle);
    state.SetIterationTime(ours);
    sort_ratios.push_back(sort / ours);
    read_ratios.push_back(ours / read);
  }
  state.counters["faster_than_sort"] = median(sort_ratios);
  state.counters["read_passes"] = median(read_ratios);
  state.counters["started"] = result.started_count;
}

void add(const char* group, Scenario scenario, Call call) {
  for (const std::uint32_t jobs : {100U, 10'000U, 100'000U, 1'000'000U}) {
    Scenario sized = scenario;
    sized.shape.jobs = jobs;
    sized.shape.users = std::min(sized.shape.users, jobs / (jobs == 100 ? 5 : 1));
    sized.shape.queues = std::min(sized.shape.queues, jobs / 10);
    benchmark::RegisterBenchmark(fmt::format("{}/{}/{}", group, scenario.name, jobs).c_str(),
                                 time_cycles, sized, call)
        ->UseManualTime()
        ->Iterations(jobs == 1'000'000 ? 3 : 11)
        ->Unit(benchmark::kMicrosecond);
  }
}

const bool registered = [] {
  for (const Scenario& scenario : ordering_scenarios()) {
    add("starts", scenario, Call::batch);
  }
  add("interactive", {"aws", "", Shares::flat}, Call::interactive);
  for (const Scenario& scenario : full_machine_scenarios()) {
    add("full_machine", scenario, Call::batch);
  }
  for (const Scenario& scenario : ordering_scenarios()) {
    add("rank", scenario, Call::rank);
  }
  return true;
}();

}  // namespace
}  // namespace runorder::bench
