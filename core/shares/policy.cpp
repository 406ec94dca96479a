#include "core/shares/policy.h"

#include "core/shares/flat_policy.h"
#include "core/shares/tree_policy.h"

namespace runorder {

std::unique_ptr<Policy> make_policy(const PolicyConfig& config, Names& names) {
  if (std::holds_alternative<TreePolicyConfig>(config.kind)) {
    return std::make_unique<TreePolicy>(config, names);
  }
  return std::make_unique<FlatPolicy>(config, names);
}

}  // namespace runorder
