// What the policies deliver over weeks. docs/simulating.md has the figures that these print.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/simulate/fixture.h"
#include "tests/support/files.h"

namespace runorder::harness::simulate {
namespace {

constexpr int machine_cpus = 256;
constexpr int minute = 60;
constexpr int walltime_step = 30 * minute;
constexpr Seconds measured_length = 28 * day;

struct User {
  int narrowest;
  int doublings;  // how often a job may be twice as wide
  int shortest_minutes;
  int longest_minutes;
};
using Mix = std::array<User, 4>;
using Shares = std::array<double, 4>;

constexpr std::array mixes{
    Mix{{{2, 0, 30, 120}, {8, 0, 30, 240}, {16, 0, 60, 480}, {32, 0, 120, 720}}},
    Mix{{{4, 0, 20, 60}, {8, 0, 30, 90}, {32, 0, 60, 180}, {1, 0, 240, 720}}},
    Mix{{{2, 2, 12, 60}, {4, 2, 12, 240}, {8, 2, 6, 30}, {1, 2, 60, 360}}},
    Mix{{{2, 1, 20, 90}, {8, 1, 30, 120}, {16, 2, 60, 240}, {1, 5, 12, 480}}},
};
constexpr std::array target_sets{Shares{0.25, 0.25, 0.25, 0.25}, Shares{0.125, 0.25, 0.5, 0.125},
                                 Shares{0.1, 0.2, 0.3, 0.4}};

// Each user is two days' work ahead from the start, and asks for more than their target.
Trace saturating_trace(const Mix& mix, const Shares& targets, int overestimate, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<SwfJob> jobs;
  for (std::size_t user = 0; user < mix.size(); ++user) {
    const User& habits = mix.at(user);
    for (double submit = -2 * day; submit < measured_length;) {
      const int ncpus = habits.narrowest << between(random, 0, habits.doublings);
      const int run =
          between(random, habits.shortest_minutes * minute, habits.longest_minutes * minute);
      const int walltime =
          (run / walltime_step + 1) * walltime_step * between(random, 1, overestimate);
      jobs.push_back({std::max<Time>(std::llround(submit), 0) / hour * hour, run, ncpus, walltime,
                      static_cast<int>(user)});
      submit += run * ncpus / (1.15 * targets.at(user) * machine_cpus);
    }
  }
  return trace_of(machine_cpus, jobs);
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

struct Delivery {
  double worst_miss_points = 0;
  double utilisation = 0;
};

Delivery deliver(const Trace& trace, const std::string& config, const Shares& targets) {
  const std::vector<Time> starts = outcome_of(trace, config).replay.starts;
  Shares used{};
  double total = 0;
  for (std::size_t index = 0; index < starts.size(); ++index) {
    const TraceJob& job = trace.jobs[index];
    const auto cpu_seconds = static_cast<double>(
        job.ncpus * std::clamp<Seconds>(measured_length - starts[index], 0, job.run));
    used.at(std::stoul(trace.names[job.user])) += cpu_seconds;
    total += cpu_seconds;
  }
  Delivery delivery{.utilisation = total / machine_cpus / measured_length};
  for (std::size_t user = 0; user < used.size(); ++user) {
    delivery.worst_miss_points = std::max(delivery.worst_miss_points,
                                          100 * std::abs(used.at(user) / total - targets.at(user)));
  }
  return delivery;
}

struct Promise {
  Seconds decay;
  double points;
};
constexpr std::array promises{Promise{7 * day, 0.5}, Promise{day, 1}, Promise{hour, 2}};

unsigned seed_of(std::size_t mix, std::size_t target_set, int overestimate) {
  return static_cast<unsigned>((mix * target_sets.size() + target_set) * 2 +
                               (overestimate > 1 ? 2 : 1));
}

Delivery deliver(std::size_t mix, std::size_t target_set, int overestimate, Seconds decay) {
  const Shares& targets = target_sets.at(target_set);
  const unsigned seed = seed_of(mix, target_set, overestimate);
  return deliver(saturating_trace(mixes.at(mix), targets, overestimate, seed),
                 policy_for(targets, decay), targets);
}

// Three of the survey's workloads. With an hour's decay, some of the others miss.
TEST(DeliveredShares, MeetTheirTargetsAtEachDecay) {
  for (const auto& [decay, points] : promises) {
    for (const Delivery delivery :
         {deliver(0, 1, 3, decay), deliver(1, 1, 1, decay), deliver(2, 0, 1, decay)}) {
      EXPECT_LE(delivery.worst_miss_points, points) << "decay " << decay;
      EXPECT_GE(delivery.utilisation, 0.95) << "decay " << decay;
    }
  }
}

// Too slow for every change; run it with --gtest_also_run_disabled_tests.
TEST(DeliveredShares, DISABLED_Survey) {
  for (const auto& [decay, points] : promises) {
    std::vector<double> misses;
    double least_utilisation = 1;
    for (std::size_t mix = 0; mix < mixes.size(); ++mix) {
      for (std::size_t target_set = 0; target_set < target_sets.size(); ++target_set) {
        for (const int overestimate : {1, 3}) {
          const Delivery delivery = deliver(mix, target_set, overestimate, decay);
          misses.push_back(delivery.worst_miss_points);
          least_utilisation = std::min(least_utilisation, delivery.utilisation);
        }
      }
    }
    std::ranges::sort(misses);
    const auto within = std::ranges::upper_bound(misses, points) - misses.begin();
    fmt::print("decay {} s: {} of {} within {} points, worst {:.2f}, utilisation {:.1f}% or more\n",
               decay, within, misses.size(), points, misses.back(), 100 * least_utilisation);
    EXPECT_LE(misses[misses.size() / 2], points);
    EXPECT_GE(least_utilisation, 0.95);
  }
}

TEST(RoundRobin, ResumingGivesEqualQueuesEqualStarts) {
  std::mt19937 random(1);
  std::vector<SwfJob> jobs;
  for (int job = 0; job < 3000; ++job) {
    jobs.push_back({.run = between(random, 600, 6000), .queue = job % 3});
  }
  const Trace trace = trace_of(16, jobs);
  const auto first_starts_by_queue = [&](const char* config) {
    const std::vector<Time> starts = outcome_of(trace, config).replay.starts;
    std::vector<Time> sorted = starts;
    std::ranges::sort(sorted);
    std::array<int, 3> counts{};
    for (std::size_t job = 0; job < starts.size(); ++job) {
      counts.at(trace.jobs[job].queue) += starts[job] < sorted[900] ? 1 : 0;
    }
    fmt::print("{} starts {}, {} and {}\n", config, counts[0], counts[1], counts[2]);
    return counts;
  };
  EXPECT_EQ(first_starts_by_queue("round_robin = true; round_robin_resume = true;"),
            (std::array{300, 300, 300}));
  EXPECT_GT(first_starts_by_queue("round_robin = true;")[0], 850);
}

TEST(Reserve, LetsANewcomerStartAtOnce) {
  std::vector<SwfJob> jobs(256, {.run = 10 * hour, .ncpus = 4});
  jobs.push_back({.submit = hour, .run = hour, .ncpus = 16, .user = 2});
  const Trace trace = trace_of(machine_cpus, jobs);
  const auto with_reserve = [&](int percent) {
    return outcome_of(trace, fmt::format(R"({} fair_share = "p";
        policies = ({{ name = "p"; compute_reservation = {}; }});)",
                                         easy, percent));
  };
  EXPECT_EQ(with_reserve(0).replay.starts.back(), 10 * hour);
  const Outcome outcome = with_reserve(25);
  EXPECT_EQ(outcome.replay.starts.back(), hour);
  EXPECT_GE(outcome.total.cpus[reserve], 64 * hour);
}

std::string shipped(const std::string& name) {
  return test_support::read_file(test_support::source_path("conf/" + name));
}

// Most of these jobs become overdue, and then go by age, which costs some precision.
TEST(FairConf, GivesSaturatingUsersNearlyEqualShares) {
  for (const Mix& mix : mixes) {
    const Trace trace = saturating_trace(mix, target_sets[0], 3, 1);
    const Delivery delivery = deliver(trace, shipped("fair.conf"), target_sets[0]);
    EXPECT_LE(delivery.worst_miss_points, 1.5);
    EXPECT_GE(delivery.utilisation, 0.95);
  }
}

TEST(Kth, EasyMatchesThePublishedFiguresAndFairConfHalvesThem) {
  SKIP_WITHOUT_SHARED("files/traces");
  const Trace trace = read_trace(test_support::shared_path("files/traces/KTH-SP2-1996.swf.gz"), {});
  const Outcome baseline = outcome_of(trace, shipped("easy.conf"));
  EXPECT_NEAR(baseline.all.wait.mean / minute, 114, 0.05 * 114);
  EXPECT_NEAR(baseline.all.slowdown.mean, 90, 0.05 * 90);

  const Outcome fair = outcome_of(trace, shipped("fair.conf"));
  EXPECT_EQ(fair.all.jobs, trace.jobs.size());
  EXPECT_LE(fair.all.slowdown.mean, 45);
  EXPECT_LE(fair.light_users.slowdown.mean, baseline.light_users.slowdown.mean / 2);
  EXPECT_LE(fair.all.wait.max, 2 * baseline.all.wait.max);
}

}  // namespace
}  // namespace runorder::harness::simulate
