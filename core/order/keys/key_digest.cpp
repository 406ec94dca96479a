#include "core/order/keys/key_digest.h"

namespace runorder {
namespace {

// The bits below the widest gap between two set bits.
std::uint64_t below_widest_gap(std::uint64_t bits) {
  std::uint64_t below = 0;
  int widest = 0;
  for (std::uint64_t rest = bits; rest != 0;) {
    const std::uint64_t above = rest & (rest + (rest & -rest));  // without its lowest row of ones
    const int gap = std::countr_zero(above) - static_cast<int>(std::bit_width(bits ^ above));
    if (above != 0 && gap > widest) {
      widest = gap;
      below = bits ^ above;
    }
    rest = above;
  }
  return below;
}

}  // namespace

KeyDigest::KeyDigest(JobKey telling) {
  const auto high = static_cast<std::uint64_t>(telling >> word_bits);
  const auto low = static_cast<std::uint64_t>(telling);
  const std::array rests{below_widest_gap(high), below_widest_gap(low)};
  const std::array masks{high ^ rests[0], rests[0], low ^ rests[1], rests[1]};
  int used = 0;
  for (std::size_t field = 0; field < masks.size() && used < word_bits; ++field) {
    if (const std::uint64_t mask = masks[field]; mask != 0) {
      const int idle = std::countl_zero(mask);
      fields_[field] = {mask & (UINT64_MAX << used >> idle), (idle - used) & (word_bits - 1)};
      used += word_bits - idle - std::countr_zero(mask);
    }
  }
}

}  // namespace runorder
