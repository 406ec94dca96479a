#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace runorder {

// Maps integer keys to indexes. A cycle asks it once per job; Boost 1.74 has no open-addressing
// table, and a node-based one would allocate per key in every cycle.
class IndexMap {
 public:
  static constexpr std::uint32_t absent = UINT32_MAX;

  // Shrinks to suit the last use, so that clearing never costs more than filling did.
  void clear() {
    reset(std::bit_ceil(std::max(smallest, count_ * slots_per_key)));
    count_ = 0;
  }

  std::uint32_t find(std::uint64_t key) const { return slots_[place_of(key)].index; }

  void insert(std::uint64_t key, std::uint32_t index) {
    if ((count_ + 1) * slots_per_key > slots_.size()) {
      grow();
    }
    slots_[place_of(key)] = {key, index};
    ++count_;
  }

 private:
  struct [[gnu::packed, gnu::aligned(4)]] Slot {
    std::uint64_t key;
    std::uint32_t index;
  };

  static constexpr std::size_t smallest = 16;
  static constexpr std::size_t slots_per_key = 2;

  // Fibonacci hashing spreads consecutive keys, which ours mostly are, almost without collisions.
  std::size_t place_of(std::uint64_t key) const {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    std::size_t place = key * golden_ratio >> shift_;
    while (slots_[place].key != key && slots_[place].index != absent) {
      place = (place + 1) & (slots_.size() - 1);
    }
    return place;
  }

  void reset(std::size_t size) {
    slots_.assign(size, Slot{0, absent});
    shift_ = std::countl_zero(size) + 1;
  }

  void grow() {
    const std::vector<Slot> old = slots_;
    reset(old.size() * 2);
    for (const Slot& slot : old) {
      if (slot.index != absent) {
        slots_[place_of(slot.key)] = slot;
      }
    }
  }

  std::vector<Slot> slots_{smallest, Slot{0, absent}};
  std::size_t count_ = 0;
  int shift_ = std::countl_zero(smallest) + 1;
};

}  // namespace runorder
