#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/config/expression.h"
#include "core/model/saved_state.h"

// Members are named as their keys in the configuration file, and are valid: its reader checks them.
namespace runorder {

// The last three are PBS's "group:user", PBS's account or else "group:user", and Slurm's
// association, "account:user".
enum class ShareBy : std::uint8_t {
  user,
  group,
  account,
  queue,
  share,
  group_user,
  account_or_group_user,
  account_user
};

// Who may use a listed share; open to all if both lists are empty. Others count as their own share.
struct ShareAccess {
  std::vector<std::string> users;
  std::vector<std::string> groups;
  bool is_closed = false;  // to all
};

struct FlatShare {
  std::string id;  // an identifier, or a prefix ending in '*'; no two overlap
  double weight_factor = 1;
  ShareAccess access;
};

struct ChargeWeights {
  double cpu = 1;
  double mem_gb = 0;
  double gpu = 0;
};

// AWS Batch's kind of policy.
struct FlatPolicyConfig {
  static constexpr PolicyKind kind = PolicyKind::flat;

  std::vector<FlatShare> shares;
  Seconds share_decay_seconds = 600;
  int compute_reservation = 0;
  std::optional<ChargeWeights> charge;  // unset: the host's charge if it gives one, else CPUs
};

struct TreeNode {
  static constexpr std::uint32_t root = 0;
  static constexpr std::uint32_t unknown = 1;

  std::string name;             // unique
  std::uint32_t parent = root;  // an earlier node
  std::int64_t shares = 0;
  ShareAccess access;
  double initial_usage = 0;  // until the policy has usage of its own
};

// PBS's kind of policy.
struct TreePolicyConfig {
  static constexpr PolicyKind kind = PolicyKind::tree;

  // The key unknown_shares sets the second node's shares.
  std::vector<TreeNode> tree{{"TREEROOT", TreeNode::root, 0, {}},
                             {"unknown", TreeNode::root, 0, {}}};
  Expression usage;  // over ncpus, mem, ngpus, walltime, cput, charge and site resources
  Seconds decay_seconds = seconds_per_day;  // 0: no decay
  double decay_factor = 0.5;
  bool enforce_no_shares = true;
};

struct PolicyConfig {
  std::string name;
  std::vector<std::pair<std::string, std::string>> tags;
  ShareBy share_by = ShareBy::user;
  std::variant<FlatPolicyConfig, TreePolicyConfig> kind;
};

inline PolicyKind kind_of(const PolicyConfig& policy) {
  return std::visit([](const auto& rules) { return rules.kind; }, policy.kind);
}

}  // namespace runorder
