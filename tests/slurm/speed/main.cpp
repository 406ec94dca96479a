// usage: slurm_speed [JOBS]...
// Gives private clusters the same jobs, one under priority/multifactor and two under runorder, and
// compares them each time that so many are pending.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

#include "tests/slurm/cluster/sandbox.h"
#include "tests/slurm/speed/timed_cluster.h"

namespace {

using namespace runorder::test_slurm;

constexpr std::size_t passes_per_figure = 7;
constexpr int rounds = 12;
constexpr std::chrono::seconds quiet_time{60};

std::string fair_share(const std::string& policy_settings = "") {
  return R"(round_robin = true; fair_share = "site"; policies = ( { name = "site";
    share_by = "account"; share_decay_seconds = 3600; )" +
         policy_settings + " } );";
}

std::string strict_fair_share() { return fair_share() + "strict_ordering = true;"; }

template <typename Action>
double seconds_for(Action action) {
  const auto began = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double percent_of(double seconds, const std::vector<Pass>& passes) {
  double milliseconds = 0;
  for (const Pass& pass : passes) milliseconds += pass.total_ms;
  return milliseconds / seconds / 10;
}

class Comparison {
 public:
  void run(int size) {
    std::printf("\nSubmitting up to %d jobs\n", size);
    use_rules(fair_share());
    for (TimedCluster* cluster : {&stock_, &ours_, &ours_alone_}) fill(*cluster, size);

    std::printf("%d pending jobs\n", size);
    compare_locks();
    compare_quiet();
    // Slurm's own stalls grow with the queue, and so must a round if it is to even them out.
    ours_.use_rules(fair_share());
    compare_throughput("sbatch", size / 100, &TimedCluster::submit_with_sbatch);
    ours_.use_rules(strict_fair_share());
    compare_throughput("sbatch, strict ordering", size / 100, &TimedCluster::submit_with_sbatch);
    ours_.use_rules(fair_share());
    compare_throughput("API", size / 50, &TimedCluster::submit_through_api);
  }

 private:
  static void fill(TimedCluster& cluster, int size) {
    constexpr int batch = 5000;
    while (cluster.pending() < size) {
      cluster.submit_through_api(std::min(size - cluster.pending(), batch));
    }
  }

  void use_rules(const std::string& rules) {
    ours_.use_rules(rules);
    ours_alone_.use_rules(rules);
  }

  // The two take turns, and turns at going first, so that a change in the machine hits both alike.
  void compare_throughput(const char* what, int jobs, void (TimedCluster::*submit)(int)) {
    const std::array clusters{&stock_, &ours_};
    std::array<std::array<double, 2>, rounds> seconds{};
    std::array<double, 2> total{};
    ours_.take_passes();
    for (int round = 0; round < rounds; ++round) {
      for (const int side : {round % 2, 1 - round % 2}) {
        seconds[round][side] = seconds_for([&] { (clusters[side]->*submit)(jobs); });
        total[side] += seconds[round][side];
      }
    }
    const double ratio = total[0] / total[1];
    double squares = 0;
    for (const auto& [stock, ours] : seconds) squares += std::pow(stock - ratio * ours, 2);
    std::printf(
        "  %s: %.0f/s against %.0f/s, ratio %.2f, standard error %.2f; passes %.2f%% of the time\n",
        what, rounds * jobs / total[1], rounds * jobs / total[0], ratio,
        std::sqrt(squares) / total[1], percent_of(total[0] + total[1], ours_.take_passes()));
  }

  // Of consecutive passes, each of which finds that a job has left the front of the queue.
  std::array<std::vector<double>, 2> locked_ms_under(const std::string& rules) {
    const std::array clusters{&ours_, &ours_alone_};
    std::array<std::vector<double>, 2> locked;
    for (TimedCluster* cluster : clusters) {
      cluster->use_rules(rules);
      cluster->take_passes();
      cluster->cancel_oldest_job();
    }
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(10);
    while (std::min(locked[0].size(), locked[1].size()) <= passes_per_figure) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("no pass came");
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      for (std::size_t side = 0; side < clusters.size(); ++side) {
        for (const Pass& pass : clusters[side]->take_passes()) {
          locked[side].push_back(pass.locked_ms);
          clusters[side]->cancel_oldest_job();
        }
      }
    }
    // The first one puts the new rules in force.
    for (std::vector<double>& passes : locked) passes.erase(passes.begin());
    return locked;
  }

  void compare_locks() {
    const std::vector<std::pair<const char*, std::string>> kinds{
        {"empty file", ""},
        {"fair share, round robin", fair_share()},
        {"... strict, backfill", strict_fair_share() + "backfill_depth = 5;"},
        {"... compute reservation", fair_share("compute_reservation = 50;")},
        {"... strict", strict_fair_share()}};
    std::vector<std::array<std::vector<double>, 2>> locked;
    std::vector<double> recalculations;
    for (const auto& [name, rules] : kinds) {
      locked.push_back(locked_ms_under(rules));
      recalculations.push_back(stock_.recalculate());
    }
    const double stock = median(recalculations);
    std::printf("  Under locks: multifactor %.2f ms (%.2f to %.2f), its bookkeeping for us %.2f\n",
                stock, std::ranges::min(recalculations), std::ranges::max(recalculations),
                ours_.recalculate());
    std::printf("    %-25s %-27s %s\n", "median, its ratio (worst)", "with slurmdbd", "without");
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      std::printf("    %-25s", kinds[kind].first);
      for (const std::vector<double>& passes : locked[kind]) {
        std::printf(" %6.2f ms, %.2f (%.2f)     ", median(passes), median(passes) / stock,
                    std::ranges::max(passes) / stock);
      }
      std::printf("\n");
    }
  }

  void compare_quiet() {
    ours_.use_rules(strict_fair_share());
    ours_alone_.use_rules(fair_share());
    for (TimedCluster* cluster : {&ours_, &ours_alone_}) {
      cluster->take_passes();
      cluster->wait_until("a pass", [&] { return !cluster->take_passes().empty(); });
    }
    ours_.take_passes();
    const double quiet = seconds_for([] { std::this_thread::sleep_for(quiet_time); });
    std::printf("  In a quiet minute: passes %.2f%% of the time; with holds to renew %.2f%%\n",
                percent_of(quiet, ours_alone_.take_passes()),
                percent_of(quiet, ours_.take_passes()));
  }

  // Without slurmdbd, multifactor never recalculates.
  TimedCluster stock_{"priority/multifactor", Slurmdbd::with};
  TimedCluster ours_{"priority/runorder", Slurmdbd::with};
  TimedCluster ours_alone_{"priority/runorder", Slurmdbd::without};
};

}  // namespace

int main(int argc, char** argv) try {
  std::vector<int> sizes;
  for (int index = 1; index < argc; ++index) sizes.push_back(std::stoi(argv[index]));
  if (sizes.empty()) sizes = {10'000, 100'000};
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return run_in_sandbox([&] {
    const std::string missing = missing_for_slurm() + missing_for_accounting();
    if (!missing.empty()) throw std::runtime_error(missing);
    Comparison comparison;
    for (const int size : sizes) comparison.run(size);
    return 0;
  });
} catch (const std::exception& failure) {
  std::fprintf(stderr, "slurm_speed: %s\n", failure.what());
  return 2;
}
