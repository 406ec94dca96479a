#include "core/model/cycle_result.h"

#include <array>

namespace runorder {

const char* reason_code(std::uint32_t reason) {
  static constexpr std::array codes{
      "none",           "started",           "not_reached",    "malformed",
      "held",           "blocked_by_host",   "queue_stopped",  "prime_only",
      "non_prime_only", "dedicated_only",    "dedicated_time", "no_shares",
      "set_aside",      "never_fits",        "needs_cpus",     "needs_memory",
      "needs_gpus",     "reserve",           "crosses_period", "crosses_dedicated",
      "delays_top_job", "strict_order",      "rejected",       "no_place",
      "check_limit",    "started_elsewhere",
  };
  static_assert(codes.size() == reason_count);
  return reason < codes.size() ? codes[reason] : "unknown";
}

}  // namespace runorder
