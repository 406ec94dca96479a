#pragma once

#include <span>

#include "core/order/keys/job_key.h"

namespace runorder {

// One of each for every key to be sorted.
struct SortingRoom {
  JobKey* keys;
  std::uint32_t* buckets;
};

void sort_keys(std::span<JobKey> keys);
// About twice as fast.
void sort_keys(std::span<JobKey> keys, SortingRoom room);

}  // namespace runorder
