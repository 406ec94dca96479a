#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>

#include "hooks/common/instance.h"

namespace runorder::harness {

// "prime" or "non_prime".
const char* period_code(std::uint32_t period);
// "prime time" or "non-prime time".
const char* period_words(std::uint32_t period);

inline std::optional<std::int64_t> unless_never(std::int64_t time) {
  return time == RUNORDER_NEVER ? std::nullopt : std::optional(time);
}

// Shows times in the configuration's time zone.
class SiteClock {
 public:
  explicit SiteClock(host::Instance& instance);

  std::string show(std::int64_t time) const;
  // One sentence: the time, its period, and when that ends.
  std::string describe(std::int64_t now, std::uint32_t period, std::int64_t period_end) const;

 private:
  cctz::time_zone zone_ = cctz::local_time_zone();
};

}  // namespace runorder::harness
