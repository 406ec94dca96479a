// A share tree's usage as others see it: reports, saved records and an administrator's changes.
#include <fmt/core.h>

#include "core/model/input_error.h"
#include "core/shares/tree/tree_policy.h"

namespace runorder {

std::vector<ShareReport> TreePolicy::report(Time now) const {
  const SteppedDecay decay = decay_until(now);
  std::vector<Node> nodes = nodes_;
  divide(nodes, unknown_members());
  std::vector<double> scored_usages;
  add_up(scored_usages);

  std::vector<ShareReport> rows(nodes.size());
  std::vector<std::vector<ShareId>> children(rules_.tree.size());
  for (auto share = static_cast<ShareId>(nodes.size()); share-- > 0;) {
    ShareReport& row = rows[share];
    row.name = name_of(share);
    row.weight = shares_of(share);
    row.target = row.configured_target = nodes[share].fraction;
    row.history = row.usage += decay.apply(accounts_[share].own);
    row.score = score_of(std::max(decay.apply(scored_usages[share]), 1.0), nodes[share].fraction);
    row.total += accounts_[share].total;
    row.running += presences_[share].running;
    row.waiting_jobs += presences_[share].waiting_jobs;
    row.active = row.active || presences_[share].has_jobs || row.usage >= 1;
    row.listed = is_listed(share);
    row.is_group = nodes[share].is_group;
    if (share != TreeNode::root && is_member(share)) {
      ShareReport& parent = rows[nodes[share].parent];
      parent.usage += row.usage;
      parent.total += row.total;
      parent.running += row.running;
      parent.waiting_jobs += row.waiting_jobs;
      parent.active = parent.active || row.active;
      children[nodes[share].parent].push_back(share);
    }
  }

  const double all_usage = rows[TreeNode::root].usage;
  rows[TreeNode::root].depth = 0;
  std::vector<ShareReport> parents_first;
  for (std::vector<ShareId> pending{TreeNode::root}; !pending.empty();) {
    const ShareId share = pending.back();
    pending.pop_back();
    ShareReport& row = rows[share];
    row.delivered = all_usage > 0 ? row.usage / all_usage : 0;
    if (row.is_group) {
      for (const ShareId child : children[share]) {
        rows[child].parent = row.name;
        rows[child].depth = row.depth + 1;
        pending.push_back(child);
      }
    }
    parents_first.push_back(std::move(row));
  }
  return parents_first;
}

PolicyUsage TreePolicy::save() const {
  PolicyUsage usage{
      .policy = config_.name, .kind = kind(), .mark = mark_, .last_decay = last_decay_};
  for (ShareId share = 0; share < nodes_.size(); ++share) {
    const Account& account = accounts_[share];
    const bool has_offset = nodes_[share].is_group && account.group_offset != 1;
    if (account.recorded || has_offset) {
      usage.shares.push_back(
          {.share = name_of(share),
           .total = account.total,
           .decayed = account.own,
           .group_offset = has_offset ? std::optional(account.group_offset) : std::nullopt});
    }
  }
  return usage;
}

std::function<void()> TreePolicy::prepare_restore(const PolicyUsage& usage) {
  const bool is_new = !usage.last_decay && usage.shares.empty();
  std::vector<Account> accounts = is_new ? initial_accounts() : std::vector<Account>{};
  for (const ShareUsage& record : usage.shares) {
    const Name name = names_.intern(record.share);
    const bool was_only_a_group = record.group_offset && record.total == 0 && record.decayed == 0;
    if (was_only_a_group && !by_name_.contains(name)) {
      continue;  // it has left the configuration, and must not turn into a member of `unknown`
    }
    const ShareId share = share_named(name);
    accounts.resize(nodes_.size());
    accounts[share] = {record.decayed, record.total, record.group_offset.value_or(1), true};
  }
  accounts.resize(nodes_.size());
  return [this, mark = usage.mark, last_decay = usage.last_decay,
          accounts = std::move(accounts)]() mutable {
    accounts_.swap(accounts);
    mark_ = mark;
    last_decay_ = last_decay;
  };
}

void TreePolicy::set_usage(std::string_view share, double amount, Time now) {
  const ShareId id = share_named(names_.intern(share));
  if (nodes_[id].is_group) {
    throw InputError(fmt::format(
        "\"{}\" is a group, whose usage is that of its members; set theirs instead", share));
  }
  // The amount is as of now, so the decay that is due must not touch it.
  const SteppedDecay decay = decay_until(now);
  apply_to_accounts(decay);
  accounts_[id] = {amount, amount, 1, true};
}

}  // namespace runorder
