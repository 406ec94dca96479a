#include "hooks/pbs/cycle/ranks.h"

#include <algorithm>
#include <cstddef>

namespace runorder::pbs {
namespace {

// Wide gaps let later cycles put jobs between others without moving those.
constexpr std::int64_t first_rank = std::int64_t{1} << 40;
constexpr std::int64_t usual_gap = std::int64_t{1} << 16;

using Ranks = std::span<const std::int64_t>;

// The most places that can keep their rank, if all ranks are to be above `floor`. Two places can
// both keep theirs if there are numbers enough for the places between them: that is, if rank +
// place does not rise. So this is a longest non-increasing subsequence.
std::vector<std::size_t> places_to_keep(Ranks ranks, std::int64_t floor) {
  constexpr std::size_t none = SIZE_MAX;
  const auto key = [&](std::size_t place) {
    return ranks[place] + static_cast<std::int64_t>(place);
  };
  std::vector<std::size_t> ends;  // for each length, the best place at which such a run ends
  std::vector<std::size_t> before(ranks.size(), none);
  for (std::size_t place = 0; place < ranks.size(); ++place) {
    if (ranks[place] > max_rank || key(place) > max_rank ||
        key(place) < floor + std::ssize(ranks)) {
      continue;
    }
    const auto end = std::ranges::upper_bound(ends, key(place), std::greater{}, key);
    if (end != ends.begin()) before[place] = *(end - 1);
    if (end == ends.end()) {
      ends.push_back(place);
    } else {
      *end = place;
    }
  }
  std::vector<std::size_t> kept;
  for (std::size_t place = ends.empty() ? none : ends.back(); place != none;
       place = before[place]) {
    kept.push_back(place);
  }
  std::ranges::reverse(kept);
  return kept;
}

std::vector<std::int64_t> rank_above(Ranks ranks, std::int64_t floor) {
  std::vector<std::int64_t> result;
  result.reserve(ranks.size());
  const auto fill = [&result](std::int64_t count, std::int64_t above, std::int64_t gap) {
    for (std::int64_t i = 1; i <= count; ++i) result.push_back(above - i * gap);
  };
  for (const std::size_t place : places_to_keep(ranks, floor)) {
    const auto count = static_cast<std::int64_t>(place - result.size());
    if (!result.empty()) {
      fill(count, result.back(), (result.back() - ranks[place]) / (count + 1));
    } else if (count > 0) {
      const std::int64_t gap = std::min(usual_gap, (max_rank - ranks[place]) / count);
      fill(count, ranks[place] + (count + 1) * gap, gap);
    }
    result.push_back(ranks[place]);
  }
  const std::int64_t count = std::ssize(ranks) - std::ssize(result);
  const std::int64_t above =
      result.empty() ? std::max(first_rank, floor + (count + 1) * usual_gap) : result.back();
  fill(count, above, std::min(usual_gap, (above - floor) / (count + 1)));
  return result;
}

std::ptrdiff_t count_writes(Ranks window, Ranks outside, Ranks assigned) {
  std::ptrdiff_t writes =
      std::ranges::count_if(outside, [&](std::int64_t rank) { return rank >= assigned.back(); });
  for (std::size_t place = 0; place < window.size(); ++place) {
    if (window[place] != assigned[place]) ++writes;
  }
  return writes;
}

}  // namespace

std::vector<std::int64_t> assign_ranks(Ranks window, Ranks outside) {
  if (window.empty()) return {};
  std::vector<std::int64_t> anywhere = rank_above(window, 0);
  // Lifting the window above the jobs that have left it can be cheaper than demoting those.
  const std::int64_t highest = outside.empty() ? 0 : std::ranges::max(outside);
  if (highest < anywhere.back() || highest > max_rank / 2) return anywhere;
  std::vector<std::int64_t> lifted = rank_above(window, highest);
  return count_writes(window, outside, lifted) < count_writes(window, outside, anywhere) ? lifted
                                                                                         : anywhere;
}

}  // namespace runorder::pbs
