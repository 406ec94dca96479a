#include "core/backfill/planner.h"

#include <algorithm>
#include <numeric>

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
    const auto fit = timeline.first_fit(time, request.length, request.needed);
    if (!fit) {
      return std::nullopt;
    }
    const Time latest = std::min(last_event + week_and_a_day, *fit + year_and_more);
    const auto open = hours.first_start(*fit, latest, request.length, request.hours);
    if (!open || *open == *fit) {
      return open;
    }
    time = *open;
  }
}

}  // namespace

// A failed search is the dearest kind and takes no top slot, so a queue full of jobs that no period
// is long enough for must not pay for one each.
bool Planner::Failures::cover(const Request& request) const {
  constexpr std::size_t most_sized = 256;
  return request.length >= too_long || sized.size() >= most_sized ||
         std::ranges::any_of(sized, [&](const Request& failed) {
           return failed.length <= request.length && failed.earliest <= request.earliest &&
                  fits(failed.needed, request.needed);
         });
}

std::optional<Time> Planner::find_start(const Request& request, Timeline& timeline,
                                        OpeningHours& hours) {
  if (const auto known = failures_.find(request.queue);
      known != failures_.end() && known->second.cover(request)) {
    return std::nullopt;
  }
  if (const auto start = search(request, timeline, hours)) {
    return start;
  }
  const auto calendar_holds = [&](Seconds length) {
    return search({request.queue, request.hours, {}, length, request.earliest}, timeline, hours)
        .has_value();
  };
  Failures& failures = failures_[request.queue];
  if (calendar_holds(request.length)) {
    failures.sized.push_back(request);
    return std::nullopt;
  }
  // Each failure also halves the lengths in doubt, or ever shorter jobs would each need a search.
  failures.too_long = request.length;
  const Seconds middle = std::midpoint(failures.not_too_long, failures.too_long);
  (calendar_holds(middle) ? failures.not_too_long : failures.too_long) = middle;
  return std::nullopt;
}

}  // namespace runorder
