#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/backfill/opening_hours.h"
#include "core/backfill/timeline.h"

namespace runorder {

// Finds the earliest start for a job that cannot start now.
class Planner {
 public:
  struct Request {
    std::uint32_t queue = 0;
    QueueHours hours;
    Resources needed;
    Seconds length = 0;
    Time earliest = 0;
  };

  void clear() { failures_.clear(); }
  std::optional<Time> find_start(const Request& request, Timeline& timeline, OpeningHours& hours);

 private:
  // What the failed searches for one queue's jobs have shown.
  struct Failures {
    bool cover(const Request& request) const;

    Seconds not_too_long = 0;  // for the calendar alone
    Seconds too_long = never;
    std::vector<Request> sized;
  };

  std::unordered_map<std::uint32_t, Failures> failures_;  // by queue
};

}  // namespace runorder
