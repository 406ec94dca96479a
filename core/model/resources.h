#pragma once

#include <algorithm>
#include <cstdint>

namespace runorder {

struct Resources {
  std::int64_t ncpus = 0;
  std::int64_t mem_kb = 0;
  std::int64_t ngpus = 0;

  Resources& operator+=(const Resources& more) {
    ncpus += more.ncpus;
    mem_kb += more.mem_kb;
    ngpus += more.ngpus;
    return *this;
  }
  Resources& operator-=(const Resources& less) { return *this += -less; }
  bool operator==(const Resources&) const = default;
  Resources operator-() const { return {-ncpus, -mem_kb, -ngpus}; }
  friend Resources operator+(Resources left, const Resources& right) { return left += right; }
};

constexpr Resources least(const Resources& a, const Resources& b) {
  return {std::min(a.ncpus, b.ncpus), std::min(a.mem_kb, b.mem_kb), std::min(a.ngpus, b.ngpus)};
}

// An overcommitted resource does not stop a job that wants none of it.
constexpr bool lacks(std::int64_t needed, std::int64_t available) {
  return needed > std::max<std::int64_t>(available, 0);
}

constexpr bool fits(const Resources& needed, const Resources& available) {
  return !lacks(needed.ncpus, available.ncpus) && !lacks(needed.mem_kb, available.mem_kb) &&
         !lacks(needed.ngpus, available.ngpus);
}

}  // namespace runorder
