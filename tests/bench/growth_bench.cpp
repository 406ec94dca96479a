// What should grow linearly, each at two sizes; and the whole command on a million jobs.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <fstream>

#include "hooks/common/instance.h"
#include "tests/bench/measure.h"
#include "tests/bench/workload.h"
#include "tests/support/files.h"
#include "tests/support/library.h"
#include "tests/support/process.h"

namespace runorder::bench {
namespace {

using test_support::load_library;
using test_support::TempFolder;

double cpu_seconds_of_command(const std::vector<std::string>& arguments) {
  const auto read = [] {
    rusage used{};
    getrusage(RUSAGE_CHILDREN, &used);
    return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
  };
  const double before = read();
  const test_support::Finished finished = test_support::run_runorder(arguments);
  if (finished.status != 0) {
    throw std::runtime_error(finished.err);
  }
  return read() - before;
}

double load(std::uint32_t shares, std::string (*policy)(std::uint32_t)) {
  const host::Library library = load_library();
  const std::string config = policy(shares);
  return cpu_seconds_of([&] { const host::Instance instance(library, {.config_text = config}); });
}

double load_flat(std::uint32_t shares) { return load(shares, flat_policy); }
double load_tree(std::uint32_t shares) { return load(shares, tree_policy); }

double save_ledger(std::uint32_t shares) {
  const TempFolder folder;
  host::Instance instance(
      load_library(), {.config_text = flat_policy(shares), .state_path = folder.path("usage.db")});
  host::CycleTable table(instance);
  generate({.jobs = shares * 10, .users = shares}, 0, table);
  instance.run(table.cycle(), RUNORDER_MODE_STARTS);
  return cpu_seconds_of([&] { instance.save(); });
}

double explain_last_job(std::uint32_t jobs) {
  host::Instance instance(load_library(), {.config_text = flat_policy(200)});
  host::CycleTable table(instance);
  generate({.jobs = jobs}, 0, table);
  return cpu_seconds_of([&] {
    const runorder_result result = instance.run(table.cycle(), RUNORDER_MODE_FULL);
    instance.explain_job(result.order[result.order_count - 1]);
  });
}

// 30 users keep 256 CPUs about 90% busy.
double simulate(std::uint32_t jobs) {
  const TempFolder folder;
  std::string trace;
  for (std::uint64_t job = 1; job <= jobs; ++job) {
    const std::uint64_t seconds = 60 + job * 7919 % 7080;
    trace += fmt::format("{0} {1} -1 {2} {3} -1 -1 {3} {4} -1 1 {5} 1 -1 1 -1 -1 -1\n", job,
                         job * 97, seconds, 1 << job * 31 % 5, seconds * 2, 1 + job * 13 % 30);
  }
  return cpu_seconds_of_command({"simulate", "--config",
                                 test_support::source_path("conf/fair.conf"), "--cpus", "256",
                                 folder.write("trace.swf", trace)});
}

void growth(benchmark::State& state, double (*seconds_at)(std::uint32_t), std::uint32_t size) {
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    const double small = seconds_at(size / 10);
    const double large = seconds_at(size);
    state.SetIterationTime(large);
    ratios.push_back(large / small);
  }
  state.counters["times_a_tenth"] = median(ratios);
}

void write_snapshot(const host::CycleTable& table, const std::string& path) {
  std::ofstream file(path);
  file << fmt::format(R"({{"now": {}, "capacity": {{"ncpus": 2000}}, "queues": [)", now);
  for (std::size_t queue = 0; queue < table.queues.size(); ++queue) {
    file << fmt::format(R"({}{{"name": "q{}"}})", queue == 0 ? "" : ", ", queue);
  }
  file << R"(], "jobs": [)";
  for (std::uint32_t row = 0; row < table.jobs.size(); ++row) {
    const runorder_job& job = table.jobs[row];
    file << fmt::format(R"({}{{"id": "{}", "queue": "q{}", "user": "{}", "priority": {}, )"
                        R"("ncpus": {}, "walltime": {}, "qtime": {}}})",
                        row == 0 ? "" : ",\n", row, job.queue, table.text_of(job.user),
                        job.priority, job.ncpus, job.walltime_seconds, job.submit_time);
  }
  file << "]}\n";
}

void order_command(benchmark::State& state) {
  const TempFolder folder;
  const std::string snapshot = folder.path("snapshot.json");
  const std::string config = folder.write("runorder.conf", flat_policy(200));
  host::CycleTable table;
  generate({.jobs = 1'000'000}, 0, table);
  write_snapshot(table, snapshot);
  Baselines baselines;
  baselines.score_users(table, false);
  // A child's peak memory starts at ours, which the benchmarks before this one have raised.
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    const double ours = cpu_seconds_of_command({"order", "--json", "--config", config, snapshot});
    state.SetIterationTime(ours);
    ratios.push_back(ours / cpu_seconds_of([&] { baselines.sort(table); }));
  }
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  state.counters["sorts"] = median(ratios);
  state.counters["memory_over_file"] =
      static_cast<double>(used.ru_maxrss) * 1024 /
      static_cast<double>(std::ifstream(snapshot, std::ios::ate).tellg());
}

void thrice(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Iterations(3)->Unit(benchmark::kMillisecond);
}

BENCHMARK(order_command)->Apply(thrice);
BENCHMARK_CAPTURE(growth, load_100000_shares, load_flat, 100'000)->Apply(thrice);
BENCHMARK_CAPTURE(growth, load_100000_tree_nodes, load_tree, 100'000)->Apply(thrice);
BENCHMARK_CAPTURE(growth, save_100000_shares, save_ledger, 100'000)->Apply(thrice);
BENCHMARK_CAPTURE(growth, explain_1000000_jobs, explain_last_job, 1'000'000)->Apply(thrice);
BENCHMARK_CAPTURE(growth, simulate_200000_jobs, simulate, 200'000)->Apply(thrice);

}  // namespace
}  // namespace runorder::bench
