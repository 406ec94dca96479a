#pragma once

// A job record is a kilobyte and points at several more blocks, so waiting for memory would take
// most of our time under slurmctld's locks.

#include <cstddef>
#include <span>

namespace runorder::slurm {

// An address may be stale, which does a prefetch no harm. Forced inline, or GCC takes the call for
// one without effect and drops it.
template <typename... Items>
[[gnu::always_inline]] inline void prefetch(const Items*... items) {
  (__builtin_prefetch(items), ...);
}

// Takes each item through three stages, some items apart, so that what one stage has prefetched
// has arrived by the next.
template <typename Item, typename First, typename Second, typename Third>
[[gnu::flatten]] void in_stages(std::span<Item> items, First first, Second second, Third third) {
  constexpr std::size_t lead = 6;
  for (std::size_t step = 0; step < items.size() + 2 * lead; ++step) {
    if (step < items.size()) first(items[step]);
    if (step >= lead && step - lead < items.size()) second(items[step - lead]);
    if (step >= 2 * lead) third(items[step - 2 * lead]);
  }
}

}  // namespace runorder::slurm
