#include "core/shares/policy.h"

#include "core/shares/flat/flat_policy.h"
#include "core/shares/tree/tree_policy.h"

namespace runorder {

std::unique_ptr<Policy> make_policy(const PolicyConfig& config, Names& names) {
  switch (kind_of(config)) {
    case PolicyKind::tree:
      return std::make_unique<TreePolicy>(config, names);
    case PolicyKind::flat:
      break;
  }
  return std::make_unique<FlatPolicy>(config, names);
}

}  // namespace runorder
