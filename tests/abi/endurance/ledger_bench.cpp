// What the ledger costs as shares grow. Medians of this thread's CPU time, so without disk waits.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>

#include "tests/abi/site.h"

namespace runorder::test_support {
namespace {

double cpu_ms() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

double median_ms(const std::function<void()>& prepare, const std::function<void()>& measured) {
  std::vector<double> times;
  for (int round = 0; round < 5; ++round) {
    prepare();
    const double start = cpu_ms();
    measured();
    times.push_back(cpu_ms() - start);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void measure(const char* kind, const std::string& config, int shares) {
  const TempFolder folder;
  const std::string ledger = folder.path("db");
  Site site(config, ledger);
  for (int user = 0; user < shares; ++user) site.running("j", std::to_string(user), 1, t0);
  std::int64_t now = t0 + 1;
  site.run_and_save(now);
  const auto cycle = [&] { site.run(++now); };
  const auto save = [&] { site.instance.save(); };
  const double all_changed = median_ms(cycle, save);
  site.table.jobs.resize(10);
  const double ten_changed = median_ms(cycle, save);
  const double open = median_ms([] {}, [&] { Site(config, ledger); });
  std::printf("%s %7d %8.1f %12.1f %12.1f %8.2f\n", kind, shares, open, ten_changed, all_changed,
              static_cast<double>(std::filesystem::file_size(ledger)) / 1e6);
}

}  // namespace
}  // namespace runorder::test_support

int main() try {
  namespace support = runorder::test_support;
  std::puts("kind  shares  open_ms  save_ten_ms  save_all_ms  file_MB");
  for (const int shares : {100, 10'000, 100'000}) {
    support::measure("tree", support::tree_policy(), shares);
    support::measure("flat", support::flat_policy(), shares);
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
