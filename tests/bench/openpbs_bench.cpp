// Trying every job in order, against the CPU time that OpenPBS 23.06's scheduler was recorded to
// spend on ordering alone, with 8 queues, 200 users and one-CPU jobs.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "hooks/common/instance.h"
#include "tests/bench/measure.h"
#include "tests/bench/workload.h"
#include "tests/support/library.h"

namespace runorder::bench {
namespace {

struct Recording {
  const char* name;
  std::string config;
  std::int64_t starts;
  double ms_for_10000;
  double ms_for_50000;
};

void time_against(benchmark::State& state, const Recording& recording, std::uint32_t jobs,
                  double recorded_ms) {
  host::Instance instance(test_support::load_library(), {.config_text = recording.config});
  host::CycleTable table(instance);
  generate({.jobs = jobs, .input = Input::alike, .machine = Machine::full}, 0, table);
  table.pools[0].ncpus += recording.starts;
  runorder_result result = instance.run(table.cycle(), RUNORDER_MODE_FULL);
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    ++table.now;
    const double ours =
        cpu_seconds_of([&] { result = instance.run(table.cycle(), RUNORDER_MODE_FULL); });
    state.SetIterationTime(ours);
    ratios.push_back(recorded_ms / 1000 / ours);
  }
  state.counters["faster_than_openpbs"] = median(ratios);
  state.counters["started"] = result.started_count;
}

const bool openpbs_registered = [] {
  const std::string tree = tree_policy(200);
  for (const Recording& recording : std::vector<Recording>{
           {"round_robin", "round_robin = true;", 0, 27, 530},
           {"sort_key", R"(by_queue = true; sort_keys = ["walltime low"];)", 0, 24, 193},
           {"fair_share", tree, 0, 18, 129},
           {"fair_share_starts", tree, 500, 2631, 19713},
           {"round_robin_fair_share_starts", "round_robin = true;" + tree, 500, 1687, 12977}}) {
    for (const auto& [jobs, recorded_ms] :
         {std::pair{10'000U, recording.ms_for_10000}, {50'000U, recording.ms_for_50000}}) {
      benchmark::RegisterBenchmark(fmt::format("openpbs/{}/{}", recording.name, jobs).c_str(),
                                   time_against, recording, jobs, recorded_ms)
          ->UseManualTime()
          ->Iterations(11)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  return true;
}();

}  // namespace
}  // namespace runorder::bench
