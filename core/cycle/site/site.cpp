#include "core/cycle/site/site.h"

#include <algorithm>

#include "core/config/rule_effects.h"
#include "core/shares/tree/tree_policy.h"

namespace runorder {

Site::Site(Config site_config, Names& site_names)
    : config(std::move(site_config)), names(site_names) {
  const bool needs_figures =
      reads_share_tree(config.rules.prime) || reads_share_tree(config.rules.non_prime);
  const std::vector<bool> in_use = policies_in_use(config);
  for (const PolicyConfig& policy_config : config.policies) {
    Policy* const policy = policies.emplace_back(make_policy(policy_config, names)).get();
    if (needs_figures && figure_tree == nullptr) {
      figure_tree = dynamic_cast<TreePolicy*>(policy);
    }
    // A policy that orders no queue yet gathers the whole site's usage, ready for the day it does.
    if (!in_use[policies.size() - 1]) {
      charged_everywhere_.push_back(policy);
    }
  }
  for (const std::string& resource : config.site_resources) {
    site_resources.push_back(names.intern(resource));
  }
  for (const QueueConfig& queue : config.queues) {
    configured_queues_.emplace(names.intern(queue.name), &queue);
  }
}

QueueSettings& Site::settings_of(Name queue) {
  if (const auto known = settings_.find(queue); known != settings_.end()) {
    return known->second;
  }
  const auto configured = configured_queues_.find(queue);
  const QueueConfig own =
      configured == configured_queues_.end() ? QueueConfig{} : *configured->second;
  const auto has_prefix = [&](const std::string& prefix) {
    return !prefix.empty() && names.text(queue).starts_with(prefix);
  };
  QueueSettings settings{
      .hours = {own.hours.prime_only || has_prefix(config.prime_queue_prefix),
                own.hours.non_prime_only || has_prefix(config.non_prime_queue_prefix),
                own.hours.dedicated || has_prefix(config.dedicated_queue_prefix)},
      .backfill_depth = own.backfill_depth,
      .charged_policies = charged_everywhere_};
  // Usage counts around the clock, also for a policy that orders the queue in one period only.
  for (const Period period : both_periods) {
    const PolicyIndex policy = own.fair_share[period].value_or(config.rules[period].fair_share);
    settings.policy[period] = policy;
    if (policy != no_policy &&
        std::ranges::count(settings.charged_policies, policies[policy].get()) == 0) {
      settings.charged_policies.push_back(policies[policy].get());
    }
  }
  return settings_.emplace(queue, std::move(settings)).first->second;
}

SavedState Site::save() const {
  SavedState state{.turns = turns.save(names), .rejections = rejections.save()};
  for (const auto& policy : policies) {
    state.policies.push_back(policy->save());
  }
  state.policies.insert(state.policies.end(), dormant_.begin(), dormant_.end());
  return state;
}

void Site::restore(const SavedState& state) {
  const auto belongs_to = [](const PolicyUsage& usage, const std::unique_ptr<Policy>& policy) {
    return usage.kind == policy->kind() && usage.policy == policy->config().name;
  };
  const PolicyUsage unused;
  std::vector<std::function<void()>> commits;
  for (const auto& policy : policies) {
    const auto usage = std::ranges::find_if(
        state.policies, [&](const PolicyUsage& saved) { return belongs_to(saved, policy); });
    commits.push_back(policy->prepare_restore(usage == state.policies.end() ? unused : *usage));
  }
  std::vector<PolicyUsage> dormant;
  for (const PolicyUsage& usage : state.policies) {
    if (std::ranges::none_of(policies, [&](const auto& own) { return belongs_to(usage, own); })) {
      dormant.push_back(usage);
    }
  }
  TurnMemory saved_turns(state.turns, names);
  RejectionMemory saved_rejections(state.rejections);

  // Nothing fails from here on.
  for (const auto& commit : commits) {
    commit();
  }
  dormant_ = std::move(dormant);
  turns = std::move(saved_turns);
  rejections = std::move(saved_rejections);
}

}  // namespace runorder
