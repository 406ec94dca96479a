#pragma once

#include <vector>

#include "core/config/policy_config.h"
#include "plugin/config/file/value.h"

namespace runorder::config {

std::vector<FlatShare> read_flat_shares(const Value& list);

// Adds the listed nodes to the built-in ones, parents first and otherwise in the file's order.
void read_tree(const Value& list, std::vector<TreeNode>& tree);

std::int64_t read_tree_shares(const Value& value);

}  // namespace runorder::config
