#include "core/order/keys/key_sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "core/order/keys/key_digest.h"

namespace runorder {
namespace {

// They differ in a few rows of bits, and some are far more alike than the rest.
std::vector<JobKey> random_keys(std::mt19937_64& random, std::size_t count) {
  const auto any_key = [&] { return JobKey{random()} << word_bits | random(); };
  JobKey varying = 0;
  for (auto rows = 1 + random() % 6; rows > 0; --rows) {
    varying |= ((JobKey{2} << random() % 40) - 1) << random() % key_bits;
  }
  const JobKey common = any_key();
  std::vector<JobKey> keys;
  while (keys.size() < count) {
    keys.push_back(common ^ (varying & any_key() >> (random() % 2 == 0 ? 0 : random() % key_bits)));
  }
  return keys;
}

TEST(KeySortTest, BucketsGiveTheOrderOfAPlainSort) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 60; ++round) {
    std::vector<JobKey> keys = random_keys(random, random() % (round % 10 == 0 ? 6000 : 200));
    std::vector<JobKey> expected = keys;
    std::ranges::sort(expected);
    std::vector<JobKey> room(keys.size());
    std::vector<std::uint32_t> buckets(keys.size());
    sort_keys(keys, {room.data(), buckets.data()});
    ASSERT_TRUE(keys == expected) << "round " << round;
  }
}

TEST(KeySortTest, ALowerKeyNeverHasAHigherDigest) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 300; ++round) {
    std::vector<JobKey> keys = random_keys(random, 40);
    std::ranges::sort(keys);
    JobKey varying = 0;
    for (const JobKey key : keys) {
      varying |= key ^ keys.front();
    }
    const KeyDigest digest(varying);
    ASSERT_TRUE(std::ranges::is_sorted(keys, {}, digest)) << "round " << round;
    ASSERT_LT(digest(keys.front()), digest(keys.back())) << "round " << round;
  }
}

}  // namespace
}  // namespace runorder
