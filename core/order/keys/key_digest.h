#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/order/keys/job_key.h"

namespace runorder {

// Most of a key's bits are the same for all jobs. This squeezes those out, and gives the first 64
// of the rest: a lower digest means a lower key, and equal digests are rare.
class KeyDigest {
 public:
  KeyDigest() = default;
  // Of the keys to be compared, only the bits of `telling` may differ and matter.
  explicit KeyDigest(JobKey telling);

  std::uint64_t operator()(JobKey key) const {
    const auto high = static_cast<std::uint64_t>(key >> word_bits);
    const auto low = static_cast<std::uint64_t>(key);
    return fields_[0].of(high) | fields_[1].of(high) | fields_[2].of(low) | fields_[3].of(low);
  }

 private:
  struct Field {
    std::uint64_t of(std::uint64_t word) const { return std::rotl(word & mask, rotation); }

    std::uint64_t mask = 0;
    int rotation = 0;
  };

  std::array<Field, 4> fields_;  // two of each word, parted at its widest gap
};

}  // namespace runorder
