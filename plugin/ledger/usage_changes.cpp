#include "plugin/ledger/usage_changes.h"

#include <algorithm>
#include <string>

#include "core/model/input_error.h"

namespace runorder {
namespace {

PolicyIndex policy_named(const Config& config, std::string_view name) {
  const auto found = std::ranges::find(config.policies, name, &PolicyConfig::name);
  if (found == config.policies.end()) {
    throw InputError("the configuration has no policy \"" + std::string(name) + "\"");
  }
  return static_cast<PolicyIndex>(found - config.policies.begin());
}

void clear_history(Engine& engine, const PolicyConfig& policy, std::set<ShareKey>& touched) {
  SavedState state = engine.state();
  for (PolicyUsage& usage : state.policies) {
    if (usage.policy == policy.name && usage.kind == kind_of(policy)) {
      for (ShareUsage& share : usage.shares) {
        touched.insert({usage.policy, usage.kind, share.share});
        share = ShareUsage{share.share};
      }
    }
  }
  engine.restore(state);
}

}  // namespace

std::set<ShareKey> apply_usage_changes(Engine& engine, Names& names,
                                       std::span<const UsageChange> changes, Time now) {
  Engine draft(engine.config(), names, engine.state());
  std::set<ShareKey> touched;
  for (const UsageChange& change : changes) {
    const PolicyIndex index = policy_named(engine.config(), change.policy);
    const PolicyConfig& policy = engine.config().policies[index];
    if (change.share) {
      draft.set_usage(index, *change.share, change.history, now);
      touched.insert({policy.name, kind_of(policy), std::string(*change.share)});
    } else {
      clear_history(draft, policy, touched);
    }
  }
  engine.restore(draft.state());
  return touched;
}

}  // namespace runorder
