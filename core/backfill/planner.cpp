#include "core/backfill/planner.h"

#include <algorithm>

namespace runorder {
namespace {

std::optional<Time> search(const Planner::Request& request, Timeline& timeline,
                           OpeningHours& hours) {
  // Past the last event only the weekly hours change, and holidays repeat within a year.
  constexpr Seconds week_and_a_day = seconds_per_day * 8;
  constexpr Seconds year_and_more = seconds_per_day * 400;
  const Time last_event =
      std::max({request.earliest, timeline.last_change(), hours.last_window_end()});

  for (Time time = request.earliest;;) {
    const auto fit = timeline.first_fit(time, request.needed);
    if (!fit) {
      return std::nullopt;
    }
    const Time latest = std::min(last_event + week_and_a_day, *fit + year_and_more);
    const auto open = hours.first_start(*fit, latest, request.length, request.hours);
    if (!open) {
      return std::nullopt;
    }
    time = *open;
    if (time == *fit) {
      const auto* const conflict = timeline.conflict(time, time + request.length, request.needed);
      if (conflict == nullptr) {
        return time;
      }
      time = conflict->start;
    }
  }
}

}  // namespace

// A failed search is the dearest kind and takes no top slot, so a queue full of jobs that no period
// is long enough for must not pay for one each.
bool Planner::is_known_to_fail(const Request& request) const {
  constexpr std::size_t most_failures = 256;
  return failed_.size() >= most_failures ||
         std::ranges::any_of(failed_, [&](const Request& failed) {
           return failed.queue == request.queue && failed.length <= request.length &&
                  fits(failed.needed, request.needed);
         });
}

std::optional<Time> Planner::find_start(const Request& request, Timeline& timeline,
                                        OpeningHours& hours) {
  if (is_known_to_fail(request)) {
    return std::nullopt;
  }
  const auto start = search(request, timeline, hours);
  if (!start) {
    // If the calendar alone has no place for it, no job that long needs trying, whatever its size.
    Request unsized = request;
    unsized.needed = {};
    failed_.push_back(search(unsized, timeline, hours) ? request : unsized);
  }
  return start;
}

}  // namespace runorder
