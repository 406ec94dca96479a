#pragma once

#include <cmath>
#include <cstdint>

#include "core/model/time.h"

namespace runorder {

// OpenPBS's decay: usage is multiplied by a factor each time that more than a period has passed.
// This is the decay that is due between the last one and `now`.
class SteppedDecay {
 public:
  SteppedDecay(Time last_decay, Time now, Seconds period, double factor)
      : last_decay_(last_decay), period_(period), factor_(factor), steps_(steps_until(now)) {}

  // As if usage had been decaying on time since the epoch, and the next step were just ahead.
  static SteppedDecay of_all_time(Time now, Seconds period, double factor) {
    return {period > 0 ? now % period - period : now, now, period, factor};
  }

  bool is_due() const { return steps_ > 0; }
  Time new_last_decay() const { return last_decay_ + steps_ * period_; }

  // Step by step while that is cheap, so that one long gap gives the same bits as several short
  // ones.
  double apply(double usage) const {
    constexpr std::int64_t most_steps = 64;
    if (steps_ > most_steps) {
      return usage * std::pow(factor_, steps_);
    }
    for (std::int64_t step = 0; step < steps_; ++step) {
      usage *= factor_;
    }
    return usage;
  }

  // What is left, at `now`, of usage that was spread evenly over [from, until].
  double remaining_fraction(Time from, Time until) const {
    const std::int64_t first = steps_until(from + 1);
    const std::int64_t last = steps_until(until);
    if (first == steps_) {
      return 1;
    }
    const auto left_after = [&](std::int64_t step) { return std::pow(factor_, steps_ - step); };
    if (first == last) {
      return left_after(first);
    }
    const auto head = static_cast<double>(last_decay_ + (first + 1) * period_ - from);
    const auto tail = static_cast<double>(until - last_decay_ - last * period_);
    const double whole_periods = (left_after(last - 1) - left_after(first)) / (1 - factor_);
    return (head * left_after(first) + static_cast<double>(period_) * whole_periods +
            tail * left_after(last)) /
           static_cast<double>(until - from);
  }

 private:
  std::int64_t steps_until(Time time) const {
    return period_ > 0 && time - last_decay_ > period_ ? (time - last_decay_ - 1) / period_ : 0;
  }

  Time last_decay_;
  Seconds period_;
  double factor_;
  std::int64_t steps_;
};

}  // namespace runorder
