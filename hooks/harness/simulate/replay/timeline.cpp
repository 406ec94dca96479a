#include "hooks/harness/simulate/replay/timeline.h"

#include <algorithm>
#include <numeric>

namespace runorder::harness::simulate {
namespace {

constexpr Seconds usual_steps = 80;
constexpr Seconds most_steps = 128;

}  // namespace

void Load::add(const Load& other, double times) {
  const auto add_scaled = [times](double sum, double value) { return sum + value * times; };
  std::ranges::transform(cpus, other.cpus, cpus.begin(), add_scaled);
  std::ranges::transform(delivered, other.delivered, delivered.begin(), add_scaled);
  std::ranges::transform(due, other.due, due.begin(), add_scaled);
  waiting_jobs += other.waiting_jobs * times;
}

double Load::all_cpus() const { return std::accumulate(cpus.begin(), cpus.end(), 0.0); }

Timeline::Timeline(Time begin, Seconds expected_length)
    : begin_(begin), end_(begin), step_(expected_length / usual_steps + 1) {}

void Timeline::extend(Time until, const Load& load) {
  while (until - begin_ > most_steps * step_) double_step();
  while (end_ < until) {
    const Time step_end = begin_ + std::ssize(steps_) * step_;
    if (end_ == step_end) {
      steps_.emplace_back();
      continue;
    }
    const Time reached = std::min(until, step_end);
    steps_.back().add(load, static_cast<double>(reached - end_));
    end_ = reached;
  }
}

Load Timeline::total() const {
  Load sum;
  for (const Load& load : steps_) sum.add(load, 1);
  return sum;
}

void Timeline::double_step() {
  std::vector<Load> merged((steps_.size() + 1) / 2);
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    merged[index / 2].add(steps_[index], 1);
  }
  steps_ = std::move(merged);
  step_ *= 2;
}

}  // namespace runorder::harness::simulate
