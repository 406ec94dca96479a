#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/calendar/calendar.h"
#include "core/config/expression.h"
#include "core/config/policy_config.h"

// Members are named as their keys in the configuration file, and are valid: its reader checks them.
namespace runorder {

enum class Direction : std::uint8_t { high, low };

struct SortKey {
  Variable variable;
  Direction direction = Direction::high;
};

using PolicyIndex = std::uint32_t;  // into Config::policies
inline constexpr PolicyIndex no_policy = UINT32_MAX;

struct CountedResources {
  bool ncpus = true;
  bool mem = true;
  bool ngpus = true;
};

// The options that can differ between prime and non-prime time.
struct Rules {
  bool round_robin = false;
  bool round_robin_resume = false;
  bool by_queue = false;
  std::optional<bool> strict_ordering;  // unset acts as false, but hosts may ask
  bool strict_per_queue = false;        // a job that cannot start stops its own queue
  bool backfill = true;                 // false: only a queue's own depth turns backfill on
  int backfill_depth = 0;
  bool backfill_prime = false;      // jobs must end by the end of this period ...
  Seconds prime_spill_seconds = 0;  // ... plus the next period's value of this
  bool prime_exempt_anytime_queues = false;
  bool express_queues = false;
  std::int32_t express_priority = 150;
  std::optional<Expression> formula;
  PolicyIndex fair_share = no_policy;
  std::vector<SortKey> sort_keys{SortKey{}};
  CountedResources resources;
  std::uint32_t max_job_check = 0;  // 0: no limit
  Seconds max_wait_seconds = 0;     // 0: off
  int max_wait_user_percent = 25;   // overdue jobs go first while their user holds less of the pool
  std::uint32_t set_aside_after = 0;  // rejections; 0: off
  Seconds set_aside_seconds = 600;
};

inline bool reads_share_tree(const Rules& rules) {
  const auto reads = [](Variable variable) { return needs_share_tree(variable.field); };
  return std::ranges::any_of(rules.sort_keys, reads, &SortKey::variable) ||
         (rules.formula && std::ranges::any_of(rules.formula->inputs, reads));
}

// When a queue is open. With none of these it is open at any time that is not dedicated.
struct QueueHours {
  bool prime_only = false;
  bool non_prime_only = false;
  bool dedicated = false;
};

struct QueueConfig {
  std::string name;                                  // unique
  PerPeriod<std::optional<PolicyIndex>> fair_share;  // unset: the site's; no_policy: none
  PerPeriod<std::optional<int>> backfill_depth;      // overrides the host's
  QueueHours hours;                                  // adds to what the prefixes say
};

struct Config {
  Calendar calendar;
  PerPeriod<Rules> rules;
  std::vector<PolicyConfig> policies;
  std::vector<QueueConfig> queues;
  std::vector<std::string> site_resources;
  // An empty prefix matches no queue.
  std::string prime_queue_prefix;
  std::string non_prime_queue_prefix;
  std::string dedicated_queue_prefix;
};

}  // namespace runorder
