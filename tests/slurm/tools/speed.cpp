// usage: slurm_speed [JOBS]...
// Gives two private clusters the same jobs, one under priority/multifactor and one under runorder,
// and compares them each time that so many are pending.

#include <slurm/slurm.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <future>
#include <thread>
#include <utility>

#include "tests/slurm/cluster/cluster.h"
#include "tests/slurm/cluster/sandbox.h"

namespace {

using namespace runorder;
using namespace runorder::test_slurm;

constexpr int account_count = 20;
constexpr int batch_size = 5000;
constexpr int submitter_count = 50;
constexpr int sample_count = 5;
constexpr int sbatch_calls = 100;
constexpr std::chrono::seconds quiet_time{32};

const std::string fair_share_rules = R"(round_robin = true; fair_share = "site";
  policies = ( { name = "site"; share_by = "account"; share_decay_seconds = 3600; } );)";

template <typename Action>
double seconds_for(Action action) {
  const auto began = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

struct Pass {
  double locked_ms = 0;
  double total_ms = 0;
};

class TimedCluster {
 public:
  TimedCluster(const std::string& type, std::string thread)
      : thread_(std::move(thread)),
        slurm({.rules = fair_share_rules,
               .nodes = {"CPUs=64"},
               .settings = {{"PriorityType", type},
                            {"DebugFlags", "NO_CONF_HASH"},
                            {"SlurmctldDebug", "info"},
                            {"MaxJobCount", "1000000"},
                            {"SchedulerParameters", "bf_min_prio_reserve=2000000000,defer"},
                            {"PriorityWeightAge", "1000"},
                            {"PriorityWeightFairshare", "10000"},
                            {"PriorityWeightJobSize", "1000"}},
               .accounting = true,
               .controller_environment = {"LD_PRELOAD=" RUNORDER_LOCK_TIMER,
                                          "LOCK_TIMER_LOG=" + files_.path("log"),
                                          "LOCK_TIMER_WAKE=" + files_.path("wake")}}) {
    std::string accounts = "p0";
    for (int account = 1; account < account_count; ++account)
      accounts += ",p" + std::to_string(account);
    slurm.run(split("sacctmgr -i add account " + accounts));
    slurm.run(split("sacctmgr -i add user " + user_name() + " account=" + accounts));
    slurm.occupy("gate", "-c64 -t600 --export=SECONDS_TO_RUN=36000");
  }

  // Through Slurm's API, which reads its configuration once per process.
  void submit(int first, int count) const {
    std::array<pid_t, submitter_count> children{};
    for (pid_t& child : children) {
      child = fork();
      if (child == 0) {
        setenv("SLURM_CONF", slurm.path("slurm.conf").c_str(), 1);
        slurm_init(nullptr);
        for (int job = first; job < first + count / submitter_count; ++job) {
          // On a loaded machine a request may time out.
          for (int tries = 2; !submit_one(job);) {
            if (--tries == 0) _exit(1);
          }
        }
        _exit(0);
      }
      first += count / submitter_count;
    }
    for (const pid_t child : children) {
      int status = 0;
      if (waitpid(child, &status, 0) != child || status != 0)
        throw std::runtime_error("a submission failed\n" +
                                 slurm.attempt({"tail", "slurmctld.out"}).out);
    }
  }

  // Those since the last call.
  std::vector<Pass> take_passes() {
    std::vector<Pass> passes;
    std::ifstream log(files_.path("log"));
    std::string thread;
    for (Pass pass; log >> thread >> pass.locked_ms >> pass.total_ms;) {
      if (thread == thread_) passes.push_back(pass);
    }
    const std::size_t taken = std::exchange(taken_, passes.size());
    return {passes.begin() + static_cast<std::ptrdiff_t>(taken), passes.end()};
  }

  // The median, over several tries, of the longest pass that the action brings about.
  template <typename Action>
  double locked_ms_after(Action action) {
    std::vector<double> samples;
    for (int sample = 0; sample < sample_count; ++sample) {
      take_passes();
      action();
      double longest = 0;
      std::size_t seen = 0;
      // A pass of runorder's may have begun before the action, so the next one counts too.
      slurm.wait_until("a pass", [&] {
        for (const Pass& pass : take_passes()) {
          longest = std::max(longest, pass.locked_ms);
          ++seen;
        }
        return seen >= (thread_ == "decay" ? 1 : 2);
      });
      samples.push_back(longest);
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
  }

  void wake() const { files_.write("wake", ""); }

 private:
  static bool submit_one(int job) {
    std::string account = "p" + std::to_string(job * 7 % account_count);
    std::string partition = "Q" + std::to_string(job % 3 + 1);
    std::string script = "#!/bin/sh\n";
    std::string variable = "A=1";
    std::string folder = "/";
    char* environment = variable.data();
    job_desc_msg_t request;
    slurm_init_job_desc_msg(&request);
    request.account = account.data();
    request.partition = partition.data();
    request.script = script.data();
    request.environment = &environment;
    request.env_size = 1;
    request.work_dir = folder.data();
    request.user_id = getuid();
    request.group_id = getgid();
    request.min_cpus = request.num_tasks = 1 << job % 5;
    request.time_limit = 60 + job % 7 * 60;
    submit_response_msg_t* response = nullptr;
    const bool accepted = slurm_submit_batch_job(&request, &response) == SLURM_SUCCESS;
    if (!accepted) slurm_perror("submitting");
    slurm_free_submit_response_response_msg(response);
    return accepted;
  }

  std::string thread_;
  test_support::TempFolder files_;
  std::size_t taken_ = 0;

 public:
  Cluster slurm;
};

double percent_of(double seconds, const std::vector<Pass>& passes) {
  double milliseconds = 0;
  for (const Pass& pass : passes) milliseconds += pass.total_ms;
  return milliseconds / seconds / 10;
}

void compare_sbatch(TimedCluster& stock, TimedCluster& ours) {
  double stock_seconds = 0;
  double our_seconds = 0;
  ours.take_passes();
  for (int call = 0; call < sbatch_calls; ++call) {
    stock_seconds += seconds_for([&] { stock.slurm.submit("job"); });
    our_seconds += seconds_for([&] { ours.slurm.submit("job"); });
  }
  std::printf("    sbatch: %.1f/s against %.1f/s, ratio %.2f\n", sbatch_calls / our_seconds,
              sbatch_calls / stock_seconds, stock_seconds / our_seconds);
}

void compare(TimedCluster& stock, TimedCluster& ours) {
  const double recalculation = stock.locked_ms_after([&] { stock.wake(); });
  std::printf("  multifactor: %.2f ms under locks\n", recalculation);
  static int next_to_cancel = 2;
  for (const char* strict : {"false", "true"}) {
    ours.slurm.write_rules(fair_share_rules + "strict_ordering = " + strict + ";");
    ours.slurm.reconfigure();
    // Taking out a job near the front changes the priority of nearly every other.
    const double pass = ours.locked_ms_after([&] {
      ours.slurm.run({"scancel", std::to_string(next_to_cancel++)});
    });
    std::printf("  runorder, strict_ordering = %s: %.2f ms under locks, ratio %.2f\n", strict, pass,
                pass / recalculation);
    ours.take_passes();
    const double quiet = seconds_for([] { std::this_thread::sleep_for(quiet_time); });
    std::printf("    passes while nothing changes: %.2f%% of the time\n",
                percent_of(quiet, ours.take_passes()));
    compare_sbatch(stock, ours);
  }
  ours.slurm.write_rules(fair_share_rules);
  ours.slurm.reconfigure();
}

int measure(const std::vector<int>& sizes) {
  TimedCluster stock("priority/multifactor", "decay");
  TimedCluster ours("priority/runorder", "runorder");
  int pending = 0;
  for (const int size : sizes) {
    double stock_seconds = 0;
    double our_seconds = 0;
    ours.take_passes();
    const double all_seconds = seconds_for([&] {
      for (; pending < size; pending += batch_size) {
        std::future<void> other = std::async(std::launch::async, [&] {
          stock_seconds += seconds_for([&] { stock.submit(pending, batch_size); });
        });
        our_seconds += seconds_for([&] { ours.submit(pending, batch_size); });
        other.get();
      }
    });
    std::printf(
        "%d pending jobs\n  while submitting: passes %.2f%% of the time, throughput ratio %.2f\n",
        pending, percent_of(all_seconds, ours.take_passes()), stock_seconds / our_seconds);
    compare(stock, ours);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<int> sizes;
  for (int index = 1; index < argc; ++index) sizes.push_back(std::stoi(argv[index]));
  if (sizes.empty()) sizes = {10'000, 100'000};
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return run_in_sandbox([&] {
    const std::string missing = missing_for_slurm() + missing_for_accounting();
    if (!missing.empty()) throw std::runtime_error(missing);
    return measure(sizes);
  });
} catch (const std::exception& failure) {
  std::fprintf(stderr, "slurm_speed: %s\n", failure.what());
  return 2;
}
