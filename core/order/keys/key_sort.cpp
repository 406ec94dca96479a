#include "core/order/keys/key_sort.h"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "core/order/keys/key_digest.h"

namespace runorder {
namespace {

constexpr std::uint32_t few_keys = 24;

// For keys that are all close to their places.
void insert_each(std::span<const JobKey> keys, JobKey* sorted) {
  for (JobKey* end = sorted; const JobKey key : keys) {
    JobKey* place = end++;
    for (; place != sorted && key < place[-1]; --place) {
      *place = place[-1];
    }
    *place = key;
  }
}

// Boost's spreadsort would allocate, and spend its buckets on bits that never vary.
void sort_by_buckets(std::span<JobKey> keys, SortingRoom room, int levels_left) {
  if (keys.size() <= few_keys || levels_left == 0) {
    sort_keys(keys);
    return;
  }
  if (std::is_sorted(keys.begin(), keys.end())) {
    return;
  }
  JobKey varying = 0;
  for (const JobKey key : keys) {
    varying |= key ^ keys.front();
  }
  constexpr int most_bits = 12;
  const int bits = std::min(static_cast<int>(std::bit_width(keys.size())) + 1, most_bits);
  const std::span buckets(room.buckets, keys.size());
  std::ranges::transform(keys, buckets.begin(), [digest = KeyDigest(varying), bits](JobKey key) {
    return static_cast<std::uint32_t>(digest(key) >> (word_bits - bits));
  });
  std::array<std::uint32_t, std::size_t{1} << most_bits> all_ends;
  const std::span ends = std::span(all_ends).first(std::size_t{1} << bits);
  std::ranges::fill(ends, 0);
  for (const std::uint32_t bucket : buckets) {
    ++ends[bucket];
  }
  const bool has_large_bucket = std::ranges::max(ends) > few_keys;
  for (std::uint32_t sum = 0; std::uint32_t & end : ends) {
    sum += std::exchange(end, sum);
  }
  for (std::uint32_t& bucket : buckets) {
    bucket = ends[bucket]++;
  }
  for (std::size_t place = 0; place < keys.size(); ++place) {
    room.keys[buckets[place]] = keys[place];
  }
  if (has_large_bucket) {
    for (std::uint32_t first = 0; const std::uint32_t end : ends) {
      if (end - first > few_keys) {
        sort_by_buckets({room.keys + first, end - first}, {&keys[first], room.buckets},
                        levels_left - 1);
      }
      first = end;
    }
  }
  insert_each({room.keys, keys.size()}, keys.data());
}

}  // namespace

void sort_keys(std::span<JobKey> keys) {
  boost::sort::pdqsort_branchless(keys.data(), keys.data() + keys.size());
}

void sort_keys(std::span<JobKey> keys, SortingRoom room) {
  constexpr int most_levels = 4;  // each takes 16 kB of the host's stack
  sort_by_buckets(keys, room, most_levels);
}

}  // namespace runorder
