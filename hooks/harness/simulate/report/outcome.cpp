#include "hooks/harness/simulate/report/outcome.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace runorder::harness::simulate {
namespace {

double percentile(std::vector<double>& values, double part) {
  const double place = part * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

Spread spread_of(std::vector<double>& values) {
  if (values.empty()) return {};
  return {.mean = std::accumulate(values.begin(), values.end(), 0.0) /
                  static_cast<double>(values.size()),
          .median = percentile(values, 0.5),
          .p95 = percentile(values, 0.95),
          .max = std::ranges::max(values)};
}

struct Sample {
  std::vector<double> waits;
  std::vector<double> slowdowns;
  double cpu_seconds = 0;

  void add(const TraceJob& job, Time start) {
    if (start == never) return;
    const auto wait = static_cast<double>(start - job.submit);
    const auto bounded_run = static_cast<double>(std::max(job.run, slowdown_bound));
    waits.push_back(wait);
    slowdowns.push_back(std::max(1.0, (wait + static_cast<double>(job.run)) / bounded_run));
    cpu_seconds += job.cpu_seconds();
  }

  Figures figures() { return {waits.size(), cpu_seconds, spread_of(waits), spread_of(slowdowns)}; }
};

std::vector<GroupFigures> measure_groups(const Trace& trace, const Grouping& groups,
                                         const Outcome& outcome) {
  std::vector<Sample> samples(groups.names.size());
  for (std::size_t job = 0; job < trace.jobs.size(); ++job) {
    samples[groups.of_job[job]].add(trace.jobs[job], outcome.replay.starts[job]);
  }
  std::vector<GroupFigures> measured;
  for (std::size_t group = 0; group < samples.size(); ++group) {
    Sample& sample = samples[group];
    measured.push_back({.name = groups.names[group],
                        .figures = sample.figures(),
                        .utilisation = fraction(sample.cpu_seconds, outcome.total.all_cpus()),
                        .delivered = fraction(sample.cpu_seconds, outcome.all.cpu_seconds)});
  }
  return measured;
}

void measure_overall(const Trace& trace, Outcome& outcome) {
  const Grouping users = group_jobs(trace, "user");
  const std::size_t heavy_users = users.names.size() - users.names.size() * 4 / 5;
  Sample all;
  Sample light;
  for (std::size_t job = 0; job < trace.jobs.size(); ++job) {
    all.add(trace.jobs[job], outcome.replay.starts[job]);
    if (users.of_job[job] >= heavy_users) light.add(trace.jobs[job], outcome.replay.starts[job]);
  }
  outcome.all = all.figures();
  outcome.light_users = light.figures();
  outcome.total = outcome.replay.timeline.total();
  outcome.utilisation = fraction(outcome.all.cpu_seconds, outcome.total.all_cpus());
}

}  // namespace

void measure(const Trace& trace, const Grouping& shares, Outcome& outcome) {
  measure_overall(trace, outcome);
  outcome.queues = measure_groups(trace, group_jobs(trace, "queue"), outcome);
  outcome.share_by = shares.by;
  outcome.shares = measure_groups(trace, shares, outcome);
  const std::vector<double>& due = outcome.replay.due_cpu_seconds;
  for (std::size_t share = 0; share < due.size(); ++share) {
    outcome.shares[share].target = fraction(due[share], outcome.all.cpu_seconds);
  }
}

}  // namespace runorder::harness::simulate
