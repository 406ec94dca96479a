#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace runorder {

using Time = std::int64_t;  // epoch seconds
using Seconds = std::int64_t;

inline constexpr Time never = std::numeric_limits<Time>::max();
inline constexpr Seconds seconds_per_day = 86400;

enum class Period : std::uint8_t { prime, non_prime };

inline constexpr std::array both_periods{Period::prime, Period::non_prime};

constexpr Period other(Period period) {
  return period == Period::prime ? Period::non_prime : Period::prime;
}

template <typename T>
struct PerPeriod {
  T prime{};
  T non_prime{};

  T& operator[](Period period) { return period == Period::prime ? prime : non_prime; }
  const T& operator[](Period period) const { return period == Period::prime ? prime : non_prime; }
};

}  // namespace runorder
