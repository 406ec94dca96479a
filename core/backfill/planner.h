#pragma once

#include <optional>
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

  void clear() { failed_.clear(); }
  std::optional<Time> find_start(const Request& request, Timeline& timeline, OpeningHours& hours);

 private:
  bool is_known_to_fail(const Request& request) const;

  std::vector<Request> failed_;
};

}  // namespace runorder
