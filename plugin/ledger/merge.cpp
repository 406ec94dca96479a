#include "plugin/ledger/merge.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace runorder {
namespace {

// What brings a tree's usage to the footing of a later decay.
double decay_until(const PolicyUsage& usage, std::optional<Time> last_decay, const Config& config) {
  const auto policy = std::ranges::find(config.policies, usage.policy, &PolicyConfig::name);
  const auto* tree =
      policy == config.policies.end() ? nullptr : std::get_if<TreePolicyConfig>(&policy->kind);
  if (tree == nullptr || tree->decay_seconds == 0 || !usage.last_decay || !last_decay) {
    return 1;
  }
  const Seconds periods = (*last_decay - *usage.last_decay) / tree->decay_seconds;
  return periods > 0 ? std::pow(tree->decay_factor, static_cast<double>(periods)) : 1;
}

ShareUsage decayed_by(ShareUsage share, double factor) {
  share.decayed *= factor;
  if (share.group_offset) {
    *share.group_offset *= factor;
  }
  return share;
}

// Copies the latest `amount` that was charged to `source`.
void add_latest(ShareUsage& target, const ShareUsage& source, double amount) {
  if (amount <= 0) {
    return;
  }
  target.total += amount;
  target.decayed += std::min(amount, source.decayed);
  for (auto slice = source.slices.rbegin(); slice != source.slices.rend() && amount > 0; ++slice) {
    target.slices.push_back(*slice);
    target.slices.back().amount = std::min(amount, slice->amount);
    amount -= slice->amount;
  }
  std::ranges::stable_sort(target.slices, {}, &UsageSlice::from);
}

// One process's view of a policy, decayed as far as the merged one.
class Side {
 public:
  Side(const PolicyUsage& usage, const EditCounts& edits, double decay, Time base_mark)
      : usage_(&usage), shares_(&usage), edits_(&edits), decay_(decay), base_mark_(base_mark) {}

  // Since the two sides parted.
  double seconds_charged() const {
    return static_cast<double>(
        std::max<Seconds>(usage_->mark.charged_until.value_or(0) - base_mark_, 0));
  }
  const ShareUsage* find(const std::string& share) const { return shares_.find(share); }
  std::optional<ShareUsage> aligned(const std::string& share) const {
    const ShareUsage* found = find(share);
    return found == nullptr ? std::nullopt : std::optional(decayed_by(*found, decay_));
  }
  std::int64_t edits(const std::string& share) const {
    const auto found = edits_->find({usage_->policy, usage_->kind, share});
    return found == edits_->end() ? 0 : found->second;
  }

 private:
  const PolicyUsage* usage_;
  ShareIndex shares_;
  const EditCounts* edits_;
  double decay_;
  Time base_mark_;
};

ShareUsage take_edit(const std::string& name, const ShareUsage* base, const Side& edited,
                     const Side& other) {
  ShareUsage result = edited.aligned(name).value_or(ShareUsage{name});
  const auto charged = other.aligned(name);
  if (charged && other.seconds_charged() > edited.seconds_charged()) {
    const double unseen_fraction = 1 - edited.seconds_charged() / other.seconds_charged();
    const double since_base = charged->total - (base == nullptr ? 0 : base->total);
    add_latest(result, *charged, unseen_fraction * since_base);
  }
  return result;
}

std::optional<ShareUsage> merge_share(const std::string& name, const ShareUsage* base,
                                      const Side& ours, const Side& theirs) {
  if (const std::int64_t lead = ours.edits(name) - theirs.edits(name); lead != 0) {
    return lead > 0 ? take_edit(name, base, ours, theirs) : take_edit(name, base, theirs, ours);
  }
  const ShareUsage* our = ours.find(name);
  const ShareUsage* their = theirs.find(name);
  const bool keep_ours = their == nullptr || (base != nullptr && *their == *base) ||
                         (our != nullptr && our->total > their->total);
  return (keep_ours ? ours : theirs).aligned(name);
}

PolicyUsage merge_policy(const PolicyUsage* base, const PolicyUsage& our, const PolicyUsage& their,
                         const Contents& ours, const Contents& theirs, const Config& config) {
  // Our times may have moved back with the clock, so they stand unless the others moved theirs.
  PolicyUsage merged{our.policy, our.kind, our.mark, our.last_decay, {}};
  if ((base == nullptr || their.mark != base->mark) &&
      their.mark.charged_until > our.mark.charged_until) {
    merged.mark = their.mark;
  }
  if (base == nullptr || their.last_decay != base->last_decay) {
    merged.last_decay = std::max(our.last_decay, their.last_decay);
  }

  const ShareIndex base_shares(base);
  const Time parted = base == nullptr ? 0 : base->mark.charged_until.value_or(0);
  const Side our_side(our, ours.edits, decay_until(our, merged.last_decay, config), parted);
  const Side their_side(their, theirs.edits, decay_until(their, merged.last_decay, config), parted);
  const auto add = [&](const std::string& name) {
    if (auto share = merge_share(name, base_shares.find(name), our_side, their_side)) {
      merged.shares.push_back(std::move(*share));
    }
  };
  for (const ShareUsage& share : their.shares) {
    add(share.share);
  }
  for (const ShareUsage& share : our.shares) {
    if (their_side.find(share.share) == nullptr) {
      add(share.share);
    }
  }
  return merged;
}

}  // namespace

Contents merge(const SavedState& base, const Contents& ours, const Contents& theirs,
               const Config& config) {
  Contents merged;
  for (const PolicyUsage& our : ours.state.policies) {
    const PolicyUsage* their = find_policy(theirs.state, our.policy, our.kind);
    merged.state.policies.push_back(their == nullptr
                                        ? our
                                        : merge_policy(find_policy(base, our.policy, our.kind), our,
                                                       *their, ours, theirs, config));
  }
  for (const PolicyUsage& their : theirs.state.policies) {
    if (find_policy(ours.state, their.policy, their.kind) == nullptr) {
      merged.state.policies.push_back(their);
    }
  }
  merged.state.turns = (ours.state.turns == base.turns ? theirs : ours).state.turns;
  merged.state.rejections =
      (ours.state.rejections == base.rejections ? theirs : ours).state.rejections;
  merged.edits = theirs.edits;
  for (const auto& [key, count] : ours.edits) {
    std::int64_t& higher = merged.edits[key];
    higher = std::max(higher, count);
  }
  return merged;
}

PolicyUsage extend(PolicyUsage history, const PolicyUsage& from, const PolicyUsage& until,
                   const Config& config) {
  history.mark = until.mark;
  const double decay = decay_until(history, until.last_decay, config);
  if (decay < 1) {
    history.last_decay = until.last_decay;
  }
  const ShareIndex before(&from);
  const ShareIndex after(&until);
  const auto add_new_charge = [&](ShareUsage& share) {
    const ShareUsage* old = before.find(share.share);
    if (const ShareUsage* now = after.find(share.share)) {
      add_latest(share, *now, now->total - (old == nullptr ? 0 : old->total));
    }
  };
  std::vector<ShareUsage> shares;
  const ShareIndex known(&history);
  for (const ShareUsage& share : history.shares) {
    add_new_charge(shares.emplace_back(decayed_by(share, decay)));
  }
  for (const ShareUsage& share : until.shares) {
    if (known.find(share.share) == nullptr) {
      add_new_charge(shares.emplace_back(ShareUsage{share.share}));
    }
  }
  history.shares = std::move(shares);
  return history;
}

}  // namespace runorder
