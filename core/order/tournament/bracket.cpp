#include "core/order/tournament/bracket.h"

namespace runorder {

std::uint32_t Bracket::group_for(const RunOwner& owner, ShareId node) {
  const Policy& policy = *owner.policy;

  const std::uint64_t key = std::uint64_t{owner.contest} << 32 | node;
  if (const std::uint32_t known = group_of_node_.find(key); known != IndexMap::absent) {
    return known;
  }
  const bool is_top = node == Policy::no_parent;
  const std::uint32_t parent = is_top ? owner.lane : group_for(owner, policy.parent_of(node));
  ++groups[parent].count;
  if (!is_top) {
    groups[parent].ties = std::max(groups[parent].ties, Ties::by_level_below);
  }
  const bool by_arrival = policy.tie_break() == Policy::TieBreak::queued_first;
  const auto group = static_cast<std::uint32_t>(groups.size());
  groups.push_back({.ties = by_arrival ? Ties::by_arrival : Ties::by_key,
                    .lane = owner.lane,
                    .parent = parent,
                    .depth = groups[parent].depth + 1,
                    .score = is_top ? &no_score : &policy.score(node)});
  group_of_node_.insert(key, group);
  return group;
}

std::uint32_t Bracket::enter_run(const RunOwner& owner) {
  if (owner.policy == nullptr) {
    return owner.lane;
  }
  const bool is_groups_own = owner.policy->is_group(owner.share);
  const std::uint32_t group =
      group_for(owner, is_groups_own ? owner.share : owner.policy->parent_of(owner.share));
  if (is_groups_own) {
    groups[group].ties = Ties::by_level_below_unscored;
  }
  Top& top = tops[owner.lane];
  const int depth = groups[group].depth;
  top.is_total = top.is_total && !is_groups_own && (top.depth < 0 || top.depth == depth);
  top.depth = depth;
  return group;
}

void Bracket::take_seats(std::span<const RunOwner> owners) {
  std::uint32_t seated = 0;
  for (Group& group : groups) {
    group.first = seated;
    seated += std::exchange(group.count, 0);
  }
  seats.resize(seated);
  scores.resize(seated);
  const auto add_seat = [&](Group& group, const Seat& seat, const double* score) {
    seats[group.first + group.count] = seat;
    scores[group.first + group.count++] = score;
  };
  for (auto group = static_cast<std::uint32_t>(tops.size()); group < groups.size(); ++group) {
    add_seat(groups[groups[group].parent], {.group = group}, groups[group].score);
  }
  for (RunId run = 0; run < owners.size(); ++run) {
    const RunOwner& owner = owners[run];
    Group& group = groups[group_of_run_[run]];
    const double* const score =
        owner.policy != nullptr ? &owner.policy->score(owner.share) : &no_score;
    const bool is_groups_own = score == group.score;
    add_seat(group, {.run = run}, is_groups_own ? &no_score : score);
  }
}

void Bracket::draw(std::span<const RunOwner> owners, std::size_t lane_count) {
  group_of_node_.clear();
  group_of_run_.resize(owners.size());
  tops.assign(lane_count, Top{});
  groups.assign(lane_count, Group{});
  for (RunId run = 0; run < owners.size(); ++run) {
    group_of_run_[run] = enter_run(owners[run]);
    ++groups[group_of_run_[run]].count;
  }
  take_seats(owners);
  for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
    Top& top = tops[lane];
    groups[lane].lane = lane;
    top.is_total = top.is_total && groups[lane].count <= 1;
    for (top.group = lane; top.run == no_run && groups[top.group].count == 1;) {
      const Seat& only = seats[groups[top.group].first];
      top.run = only.run;
      top.group = only.group;
    }
  }
}

}  // namespace runorder
