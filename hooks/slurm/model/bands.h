#pragma once

#include <runorder.h>

#include <cstdint>

namespace runorder::slurm {

// A range of Slurm priorities. With bf_min_prio_reserve at the high band's bottom, a job in that
// band that does not fit stops the main scheduler and gets a backfill reservation; one in the low
// band is passed over.
struct Band {
  std::uint32_t bottom;
  std::uint32_t top;

  // Ranks are two apart, which leaves a place between any two.
  constexpr std::uint32_t at(std::uint32_t rank) const { return top - 2 - 2 * rank; }
};

inline constexpr Band low_band{1'000'000'000, 1'900'000'000};
inline constexpr Band high_band{2'000'000'000, 3'000'000'000};

// The band of the first job. Where the rules are silent it is the high one, as in stock Slurm.
constexpr Band leading_band(const runorder_rules& rules) {
  return rules.strict_ordering == 0 ? low_band : high_band;
}

// Whether a priority lies among those that we give.
constexpr bool is_in_a_band(std::uint32_t priority) {
  return priority >= low_band.bottom && priority < high_band.top;
}

// Whether it also stands for a place in the order.
constexpr bool is_ranked(std::uint32_t priority) {
  return is_in_a_band(priority) && priority != low_band.bottom && priority != high_band.bottom;
}

// Whether an administrator who sets this priority puts the job ahead of all that we rank.
constexpr bool is_a_promotion(std::uint32_t priority, const runorder_rules& rules) {
  return priority >= leading_band(rules).at(0);
}

// For a job that no pass has ranked yet.
constexpr std::uint32_t unranked_priority(const runorder_rules& rules) {
  return rules.strict_ordering == RUNORDER_UNSET ? high_band.bottom : low_band.bottom;
}

}  // namespace runorder::slurm
