// CPU time of loading, of the calendar and of formulas, each beside a baseline from the same run.
#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <string>

#include "plugin/config/load_config.h"

namespace runorder {
namespace {

template <typename Work>
double least_seconds(Work work) {
  double least = 1e9;
  for (int round = 0; round < 5; ++round) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

std::string flat_policy(int shares) {
  std::string text = R"(policies = { name = "p"; shares = ()";
  for (int share = 0; share < shares; ++share) {
    text += "{ id = \"user" + std::to_string(share) + "\"; weight_factor = 0.5; },\n";
  }
  return text + "); };";
}

// Children come before their parents.
std::string tree_policy(int nodes) {
  std::string text = R"(policies = { name = "p"; kind = "tree"; tree = ()";
  for (int node = nodes; node > 0; --node) {
    const std::string parent = node < 10 ? "root" : "n" + std::to_string(node / 10);
    text +=
        "{ name = \"n" + std::to_string(node) + "\"; parent = \"" + parent + "\"; shares = 1; },\n";
  }
  return text + "); };";
}

void time_loading(const char* what, std::string (*policy)(int)) {
  std::array<double, 2> seconds{};
  for (std::size_t size = 0; size < seconds.size(); ++size) {
    const std::string text = policy(size == 0 ? 10'000 : 100'000);
    seconds.at(size) = least_seconds([&] { load_config_text(text, ""); });
  }
  std::printf("load %s: 10,000 in %.0f ms, 100,000 in %.0f ms (%.1f times)\n", what,
              seconds[0] * 1e3, seconds[1] * 1e3, seconds[1] / seconds[0]);
}

void time_calendar(const char* what, const std::string& keys) {
  constexpr Time start = 1'800'000'000;
  constexpr int calls = 200'000;
  constexpr Seconds step = 157;  // so the calls cover a year
  const Calendar calendar =
      load_config_text("timezone = \"Europe/Berlin\";" + keys, "").config.calendar;
  const double ours = least_seconds([&] {
    for (Time call = 0; call < calls; ++call) {
      calendar.period_at(start + call * step);
    }
  });
  const double baseline = least_seconds([&] {
    for (Time call = 0; call < calls; ++call) {
      const std::time_t time = start + call * step;
      std::tm fields{};
      ::localtime_r(&time, &fields);
    }
  });
  std::printf("period_at, %s: %.0f ns (%.1f times one localtime_r)\n", what, ours / calls * 1e9,
              ours / baseline);
}

void time_formula(const char* text) {
  constexpr int blocks = 10'000;
  std::array<double, Formula::max_rows> column{};
  std::iota(column.begin(), column.end(), 1);
  std::array<double, Formula::max_rows> results{};
  std::vector<double> scratch;
  const auto seconds_for = [&](const Formula& formula) {
    const std::vector<const double*> columns(formula.variables().size(), column.data());
    return least_seconds([&] {
      for (int block = 0; block < blocks; ++block) {
        formula.evaluate(columns, results, scratch);
      }
    });
  };
  const double seconds = seconds_for(Formula(text));
  std::printf("%s: %.1f ns a row (%.1f times copying one column)\n", text,
              seconds / blocks / Formula::max_rows * 1e9, seconds / seconds_for(Formula("a")));
}

}  // namespace
}  // namespace runorder

int main() {
  using namespace runorder;
  time_loading("shares", flat_policy);
  time_loading("tree nodes", tree_policy);
  time_calendar("no prime hours", "");
  time_calendar("office hours",
                R"(prime_hours = { weekday = "06:00-17:30"; }; holiday_days = [1, 359];)");
  time_calendar("holidays only", "holiday_days = [1, 359];");
  time_formula("a + b / 3600 + (100 if c >= 64 else 0)");
  time_formula("a // 7 + b % 60");
  time_formula("log(a) + b ** 1.5");
}
