#include <algorithm>

#include "core/model/limits.h"
#include "core/text/ascii.h"
#include "core/text/quote.h"
#include "core/text/utf8.h"
#include "plugin/config/keys/key_table.h"
#include "plugin/config/keys/sections.h"
#include "plugin/config/keys/shares.h"
#include "plugin/config/keys/variables.h"
#include "plugin/config/reader_limits.h"
#include "plugin/config/share_by_names.h"

namespace runorder::config {
namespace {

// AWS Batch's limits.
constexpr std::size_t longest_policy_name = 128;
constexpr std::size_t most_tags = 50;
constexpr std::size_t longest_tag_key = 128;
constexpr std::size_t longest_tag_value = 256;
constexpr Seconds longest_share_decay = 7 * seconds_per_day;
constexpr int most_reservation = 99;

constexpr double most_charge_weight = 1e6;

// ---- Tags ----

using Tag = std::pair<std::string, std::string>;

std::string checked_tag_key(std::string_view key, const Value& where) {
  if (key.empty() || utf8::count_characters(key) > longest_tag_key) {
    where.fail("the tag key " + excerpt(key) + " has " +
                   std::to_string(utf8::count_characters(key)) + " characters",
               "give it 1 to " + std::to_string(longest_tag_key));
  }
  if (ascii::to_lower(key).starts_with("aws:")) {
    where.fail("the tag key " + excerpt(key) + " starts with \"aws:\", which AWS reserves",
               "rename it");
  }
  return std::string(key);
}

std::string read_tag_value(const Value& value) {
  if (utf8::count_characters(value.text()) > longest_tag_value) {
    value.refuse("a tag's value has at most " + std::to_string(longest_tag_value) + " characters");
  }
  return std::string(value.text());
}

constexpr std::array tag_keys{
    Key<Tag>{"key",
             [](const Value& value, Tag& to) { to.first = checked_tag_key(value.text(), value); },
             Need::required},
    Key<Tag>{"value", [](const Value& value, Tag& to) { to.second = read_tag_value(value); }},
};

void read_tags(const Value& tags, PolicyConfig& policy) {
  const std::vector<Value> entries = tags.is_group() ? tags.members() : tags.list(most_tags);
  if (entries.size() > most_tags) {
    tags.fail("tags has " + std::to_string(entries.size()) + " entries",
              "the limit is " + std::to_string(most_tags));
  }
  for (const Value& entry : entries) {
    Tag tag = tags.is_group() ? Tag{checked_tag_key(entry.key(), entry), read_tag_value(entry)}
                              : read_group(entry, tag_keys);
    if (std::ranges::find(policy.tags, tag.first, &Tag::first) != policy.tags.end()) {
      entry.fail("the tag key " + excerpt(tag.first) + " is already listed", "list it once");
    }
    policy.tags.push_back(std::move(tag));
  }
}

// ---- Both kinds ----

void read_name(const Value& value, PolicyConfig& policy) {
  policy.name = value.text();
  const auto is_allowed = [](char letter) {
    return ascii::is_alphanumeric(letter) || ascii::is_one_of(letter, "-_");
  };
  if (policy.name.empty() || policy.name.size() > longest_policy_name ||
      !std::ranges::all_of(policy.name, is_allowed)) {
    value.refuse("a policy's name has 1 to " + std::to_string(longest_policy_name) +
                 " letters, digits, hyphens and underscores");
  }
}

void read_kind(const Value& value, PolicyConfig& policy) {
  if (value.choice(std::array<std::string_view, 2>{"flat", "tree"}) == 1) {
    policy.kind = TreePolicyConfig{};
  }
}

void read_share_by(const Value& value, PolicyConfig& policy) {
  policy.share_by = static_cast<ShareBy>(value.choice(share_by_names));
}

constexpr std::array common_keys{
    Key<PolicyConfig>{"name", read_name, Need::required},
    Key<PolicyConfig>{"kind", read_kind},
    Key<PolicyConfig>{"share_by", read_share_by},
    Key<PolicyConfig>{"tags", read_tags},
};

// ---- Flat policies ----

template <double ChargeWeights::*Weight>
void read_weight(const Value& value, ChargeWeights& weights) {
  weights.*Weight = value.number(0, most_charge_weight);
}

constexpr std::array charge_keys{
    Key<ChargeWeights>{"cpu", read_weight<&ChargeWeights::cpu>},
    Key<ChargeWeights>{"mem_gb", read_weight<&ChargeWeights::mem_gb>},
    Key<ChargeWeights>{"gpu", read_weight<&ChargeWeights::gpu>},
};

void read_charge(const Value& value, FlatPolicyConfig& policy) {
  if (value.is_group()) {
    const ChargeWeights weights = read_group(value, charge_keys);
    if (weights.cpu + weights.mem_gb + weights.gpu == 0) {
      value.fail("every weight of the charge is 0, so no job would cost anything",
                 "give cpu, mem_gb or gpu a weight");
    }
    policy.charge = weights;
  } else if (value.choice(std::array<std::string_view, 2>{"host", "cpus"}) == 1) {
    policy.charge = ChargeWeights{};
  }
}

using Flat = FlatPolicyConfig;

constexpr std::array flat_keys{
    Key<Flat>{"shares", [](const Value& value, Flat& to) { to.shares = read_flat_shares(value); }},
    Key<Flat>{"share_decay_seconds",
              [](const Value& value, Flat& to) {
                to.share_decay_seconds = value.integer(0, longest_share_decay);
              }},
    Key<Flat>{"compute_reservation",
              [](const Value& value, Flat& to) {
                to.compute_reservation = static_cast<int>(value.integer(0, most_reservation));
              }},
    Key<Flat>{"charge", read_charge},
};

// ---- Tree policies ----

struct Tree {
  TreePolicyConfig& policy;
  const Config& config;
};

void read_decay_factor(const Value& value, Tree& tree) {
  tree.policy.decay_factor = value.number(0, 1);
  if (tree.policy.decay_factor == 0 || tree.policy.decay_factor == 1) {
    value.refuse("write a number above 0 and below 1; decay_seconds = 0 turns decay off");
  }
}

constexpr std::array tree_keys{
    Key<Tree>{"tree", [](const Value& value, Tree& to) { read_tree(value, to.policy.tree); }},
    Key<Tree>{"unknown_shares",
              [](const Value& value, Tree& to) {
                to.policy.tree[TreeNode::unknown].shares = read_tree_shares(value);
              }},
    Key<Tree>{"usage",
              [](const Value& value, Tree& to) { to.policy.usage = read_usage(value, to.config); }},
    Key<Tree>{"decay_seconds",
              [](const Value& value, Tree& to) {
                to.policy.decay_seconds = value.integer(0, limits::option_seconds);
              }},
    Key<Tree>{"decay_factor", read_decay_factor},
    Key<Tree>{"enforce_no_shares",
              [](const Value& value, Tree& to) { to.policy.enforce_no_shares = value.boolean(); }},
};

void refuse_keys_of(std::string_view kind, const KeyNames& keys, const Value& group) {
  for (const std::string_view key : keys) {
    if (const auto value = group.find(key)) {
      value->fail(quote(key) + " is for " + std::string(kind) + " policies only",
                  "remove it, or set kind = " + quote(kind));
    }
  }
}

PolicyConfig read_policy(const Value& group, const Config& config) {
  refuse_unknown_keys(group, policy_keys());
  PolicyConfig policy;
  read_keys(group, common_keys, policy);
  if (auto* flat = std::get_if<FlatPolicyConfig>(&policy.kind)) {
    refuse_keys_of("tree", names_in(tree_keys), group);
    read_keys(group, flat_keys, *flat);
  } else {
    refuse_keys_of("flat", names_in(flat_keys), group);
    Tree tree{std::get<TreePolicyConfig>(policy.kind), config};
    tree.policy.tree[TreeNode::root].name = "TREEROOT";  // as in PBS: "root" is also a user
    tree.policy.usage = {Formula("cput"), {Variable{Field::cput}}};
    read_keys(group, tree_keys, tree);
  }
  return policy;
}

std::size_t listed_shares_of(const PolicyConfig& policy) {
  const auto* flat = std::get_if<FlatPolicyConfig>(&policy.kind);
  return flat != nullptr ? flat->shares.size()
                         : std::get<TreePolicyConfig>(policy.kind).tree.size() - 2;
}

}  // namespace

KeyNames policy_keys() { return names_in(common_keys, flat_keys, tree_keys); }

void read_policies(const Value& list, Config& config) {
  UniqueNames names;
  std::size_t listed_shares = 0;
  for (const Value& group : list.list(limits::policies)) {
    config.policies.push_back(read_policy(group, config));
    names.add(group.at("name"));
    listed_shares += listed_shares_of(config.policies.back());
    if (listed_shares > limits::listed_shares) {
      group.fail(
          "the policies list more than " + std::to_string(limits::listed_shares) + " shares in all",
          "list fewer; a prefix covers many identifiers");
    }
  }
}

PolicyIndex read_policy_name(const Value& value, const Config& config) {
  if (!value.is_text()) {
    value.refuse("write the name of one of the policies in double quotes, or \"\" for none");
  }
  if (value.text().empty()) {
    return no_policy;
  }
  const auto policy = std::ranges::find(config.policies, value.text(), &PolicyConfig::name);
  if (policy == config.policies.end()) {
    value.fail("there is no policy named " + excerpt(value.text()),
               config.policies.empty()
                   ? "add it: policies = ( { name = " + excerpt(value.text()) + "; } );"
                   : remedy_for_unknown(value.text(), names_in(config.policies)));
  }
  return static_cast<PolicyIndex>(policy - config.policies.begin());
}

}  // namespace runorder::config
