#include "tests/simulate/saturation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace runorder::harness::simulate {
namespace {

constexpr int machine_cpus = 256;
constexpr std::array target_sets{equal_shares, Shares{0.125, 0.25, 0.5, 0.125},
                                 Shares{0.1, 0.2, 0.3, 0.4}};

template <typename Choices>
auto one_of(std::mt19937& random, const Choices& choices) {
  return choices.at(random() % choices.size());
}

// Each user's jobs tend to be wider than the last one's; the widest have 64 CPUs.
Mix draw_mix(std::mt19937& random) {
  constexpr std::array<std::array<int, 2>, 4> narrowest_powers{{{0, 1}, {1, 3}, {2, 4}, {3, 5}}};
  constexpr int least_cpu_minutes = 60;  // smaller jobs would take too long to replay
  Mix mix{};
  for (std::size_t user = 0; user < mix.size(); ++user) {
    const int power = between(random, narrowest_powers.at(user)[0], narrowest_powers.at(user)[1]);
    const int doublings = std::min(between(random, 0, 2), 6 - power);
    const int shortest =
        std::max(one_of(random, std::array{5, 10, 20, 30, 60, 120}), least_cpu_minutes >> power);
    const int longest = std::min(shortest * one_of(random, std::array{2, 3, 4, 6, 10}), 720);
    mix.at(user) = {1 << power, doublings, shortest, longest};
  }
  return mix;
}

// Each user is two days' work ahead from the start, and asks for 15% more than their target.
Trace saturating_trace(const Workload& workload, Seconds length) {
  constexpr int walltime_step = 30 * minute;
  std::mt19937 random(workload.seed);
  std::vector<SwfJob> jobs;
  for (std::size_t user = 0; user < workload.mix.size(); ++user) {
    const User& habits = workload.mix.at(user);
    for (double submit = -2 * day; submit < static_cast<double>(length);) {
      const int ncpus = habits.narrowest << between(random, 0, habits.doublings);
      const int run =
          between(random, habits.shortest_minutes * minute, habits.longest_minutes * minute);
      const int walltime =
          (run / walltime_step + 1) * walltime_step * between(random, 1, workload.overestimate);
      jobs.push_back({std::max<Time>(std::llround(submit), 0) / hour * hour, run, ncpus, walltime,
                      static_cast<int>(user)});
      submit += run * ncpus / (1.15 * workload.targets.at(user) * machine_cpus);
    }
  }
  return trace_of(machine_cpus, jobs);
}

}  // namespace

std::vector<Workload> grid_workloads() {
  constexpr std::array mixes{
      Mix{{{2, 0, 30, 120}, {8, 0, 30, 240}, {16, 0, 60, 480}, {32, 0, 120, 720}}},
      Mix{{{4, 0, 20, 60}, {8, 0, 30, 90}, {32, 0, 60, 180}, {1, 0, 240, 720}}},
      Mix{{{2, 2, 12, 60}, {4, 2, 12, 240}, {8, 2, 6, 30}, {1, 2, 60, 360}}},
      Mix{{{2, 1, 20, 90}, {8, 1, 30, 120}, {16, 2, 60, 240}, {1, 5, 12, 480}}},
  };
  std::vector<Workload> workloads;
  unsigned seed = 0;
  for (const Mix& mix : mixes) {
    for (const Shares& targets : target_sets) {
      for (const int overestimate : {1, 3})
        workloads.push_back({mix, targets, overestimate, ++seed});
    }
  }
  return workloads;
}

std::vector<Workload> drawn_workloads(unsigned count) {
  std::vector<Workload> workloads;
  for (unsigned seed = 1; seed <= count; ++seed) {
    std::mt19937 random(seed);
    const Mix mix = draw_mix(random);
    Shares targets = one_of(random, target_sets);
    std::rotate(targets.begin(), targets.begin() + between(random, 0, 3), targets.end());
    workloads.push_back({mix, targets, one_of(random, std::array{1, 3}), seed});
  }
  return workloads;
}

std::string policy_for(const Shares& targets, Seconds decay) {
  std::string shares;
  for (std::size_t user = 0; user < targets.size(); ++user) {
    shares += fmt::format(R"({}{{ id = "{}"; weight_factor = {:.6f}; }})", user > 0 ? "," : "",
                          user, 1 / targets.at(user));
  }
  return fmt::format(R"({} fair_share = "p";
      policies = ({{ name = "p"; share_decay_seconds = {}; shares = ({}); }});)",
                     easy, decay, shares);
}

Delivery deliver(const Workload& workload, const std::string& config, Seconds length) {
  const Trace trace = saturating_trace(workload, length);
  const std::vector<Time> starts = outcome_of(trace, config).replay.starts;
  Delivery delivery;
  double total = 0;
  for (std::size_t index = 0; index < starts.size(); ++index) {
    const TraceJob& job = trace.jobs[index];
    const auto cpu_seconds =
        static_cast<double>(job.ncpus * std::clamp<Seconds>(length - starts[index], 0, job.run));
    delivery.shares.at(std::stoul(trace.names[job.user])) += cpu_seconds;
    total += cpu_seconds;
  }
  delivery.utilisation = total / machine_cpus / static_cast<double>(length);
  for (std::size_t user = 0; user < delivery.shares.size(); ++user) {
    const double share = delivery.shares.at(user) /= total;
    delivery.worst_miss_points =
        std::max(delivery.worst_miss_points, 100 * std::abs(share - workload.targets.at(user)));
  }
  return delivery;
}

}  // namespace runorder::harness::simulate
