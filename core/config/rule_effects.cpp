#include "core/config/rule_effects.h"

#include <algorithm>

namespace runorder {
namespace {

// Whether the site's policy, or some queue's, passes the test.
template <typename Test>
bool any_policy_in_use(const Config& config, Period period, Test test) {
  const auto passes = [&](PolicyIndex policy) {
    return policy != no_policy && test(config.policies[policy]);
  };
  return passes(config.rules[period].fair_share) ||
         std::ranges::any_of(config.queues, [&](const QueueConfig& queue) {
           return passes(queue.fair_share[period].value_or(no_policy));
         });
}

bool has_reserve(const PolicyConfig& policy) {
  const auto* flat = std::get_if<FlatPolicyConfig>(&policy.kind);
  return flat != nullptr && flat->compute_reservation > 0;
}

bool bars_jobs(const PolicyConfig& policy) {
  const auto* tree = std::get_if<TreePolicyConfig>(&policy.kind);
  return has_reserve(policy) || (tree != nullptr && tree->enforce_no_shares);
}

bool closes_queues(const Config& config) {
  return !config.prime_queue_prefix.empty() || !config.non_prime_queue_prefix.empty() ||
         !config.dedicated_queue_prefix.empty() || !config.calendar.dedicated_windows().empty() ||
         std::ranges::any_of(config.queues, [](const QueueConfig& queue) {
           return queue.hours.prime_only || queue.hours.non_prime_only || queue.hours.dedicated;
         });
}

}  // namespace

std::vector<bool> policies_in_use(const Config& config) {
  std::vector<bool> in_use(config.policies.size());
  const auto use = [&](PolicyIndex policy) {
    if (policy != no_policy) {
      in_use[policy] = true;
    }
  };
  for (const Period period : both_periods) {
    use(config.rules[period].fair_share);
    for (const QueueConfig& queue : config.queues) {
      use(queue.fair_share[period].value_or(no_policy));
    }
  }
  return in_use;
}

bool uses_fair_share(const Config& config, Period period) {
  return any_policy_in_use(config, period, [](const PolicyConfig&) { return true; });
}

bool keeps_reserve(const Config& config, Period period) {
  return any_policy_in_use(config, period, has_reserve);
}

bool may_hold_back(const Config& config, Period period) {
  const Rules& rules = config.rules[period];
  return rules.strict_ordering.value_or(false) || rules.strict_per_queue || rules.backfill_prime ||
         rules.set_aside_after > 0 || rules.max_job_check > 0 || rules.max_wait_seconds > 0 ||
         closes_queues(config) || any_policy_in_use(config, period, bars_jobs);
}

}  // namespace runorder
