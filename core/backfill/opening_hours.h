#pragma once

#include <optional>
#include <vector>

#include "core/config/config.h"
#include "core/model/cycle_result.h"

namespace runorder {

// What prime time and dedicated time allow a queue's jobs, now and in the future.
class OpeningHours {
 public:
  struct Terms {
    Reason closed = Reason::none;
    Time period_deadline = never;  // by which a job that starts then must end
    Time dedicated_deadline = never;
    Time period_change = never;
    Time dedicated_change = never;
  };

  explicit OpeningHours(const Config& config) : config_(config) {}

  // Later questions must be about this time or after it.
  PeriodSpan begin(Time now);
  Terms terms_at(Time time, QueueHours hours);
  // The first time from `earliest` to `latest` at which a job of that length may start.
  std::optional<Time> first_start(Time earliest, Time latest, Seconds length, QueueHours hours);
  // The window that `time` is in, or else the next one.
  const Window* window_from(Time time) const;
  Time last_window_end() const;

 private:
  PeriodSpan period_at(Time time);

  const Config& config_;
  Time known_from_ = never;
  std::vector<PeriodSpan> known_;  // consecutive, from known_from_
};

}  // namespace runorder
