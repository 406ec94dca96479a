#include "core/order/tournament.h"

#include <bit>

namespace runorder {
namespace {

constexpr int score_bits = 64;
constexpr JobKey out_of_jobs = ~JobKey{0} >> 1;

}  // namespace

void Tournament::enter(const Seat& seat, std::uint32_t group) {
  entrants_.push_back({seat, group});
  ++groups_[group].count;
}

std::uint32_t Tournament::group_for(const RunOwner& owner, ShareId node) {
  const std::uint64_t key = std::uint64_t{owner.contest} << 32 | node;
  if (const std::uint32_t known = group_of_node_.find(key); known != IndexMap::absent) {
    return known;
  }
  const bool is_top = node == Policy::no_parent;
  const std::uint32_t parent =
      is_top ? owner.lane : group_for(owner, owner.policy->parent_of(node));
  const auto group = static_cast<std::uint32_t>(groups_.size());
  const bool by_sort_keys = owner.policy->tie_break() == Policy::TieBreak::sort_keys;
  groups_.push_back(
      {.tie_mask = by_sort_keys ? ~JobKey{0} : layout_.without_sort_keys, .lane = owner.lane});
  group_of_node_.insert(key, group);
  enter({is_top ? nullptr : &owner.policy->score(node), no_run, group}, parent);
  groups_[parent].compares_deep = !is_top;
  return group;
}

void Tournament::enter_run(const RunOwner& owner, RunId run) {
  if (owner.policy == nullptr) {
    enter({nullptr, run}, owner.lane);
    return;
  }
  const Policy& policy = *owner.policy;
  const ShareId parent = policy.parent_of(owner.share);
  int depth = 0;
  for (ShareId node = parent; node != Policy::no_parent; node = policy.parent_of(node)) {
    ++depth;
  }
  Top& top = tops_[owner.lane];
  top.is_total = top.is_total && (top.depth < 0 || top.depth == depth);
  top.depth = depth;
  if (policy.is_group(owner.share)) {
    // A group's own jobs have no score to set against its members'.
    const std::uint32_t group = group_for(owner, owner.share);
    enter({nullptr, run}, group);
    groups_[group].compares_deep = true;
    top.is_total = false;
  } else {
    enter({&policy.score(owner.share), run}, group_for(owner, parent));
  }
}

void Tournament::take_seats() {
  std::uint32_t seated = 0;
  for (Group& group : groups_) {
    group.first = seated;
    seated += std::exchange(group.count, 0);
  }
  seats_.resize(seated);
  standings_.resize(seated);
  losers_.resize(seated);
  for (const Entrant& entrant : entrants_) {
    Group& group = groups_[entrant.group];
    seats_[group.first + group.count++] = entrant.seat;
  }
}

void Tournament::build(JobRuns& runs, std::span<const RunOwner> owners, std::size_t lane_count,
                       const KeyLayout& layout) {
  runs_ = &runs;
  layout_ = layout;
  entrants_.clear();
  group_of_node_.clear();
  tops_.assign(lane_count, Top{});
  groups_.assign(lane_count, Group{});
  for (RunId run = 0; run < owners.size(); ++run) {
    enter_run(owners[run], run);
  }
  take_seats();
  for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
    Top& top = tops_[lane];
    groups_[lane].lane = lane;
    top.is_total = top.is_total && groups_[lane].count <= 1;
    // Levels with a single entrant decide nothing.
    for (top.group = lane; top.run == no_run && groups_[top.group].count == 1;) {
      const Seat& only = seats_[groups_[top.group].first];
      top.run = only.run;
      top.group = only.group;
    }
  }
}

void Tournament::forget_standings() {
  for (Group& group : groups_) {
    group.is_played = group.is_played && !tops_[group.lane].is_total;
  }
}

RunId Tournament::winner_of(Group& group) {
  if (group.count == 0) {
    return no_run;
  }
  settle(group);
  const std::uint32_t seat = winning_seat(group);
  return standings_[seat].major == out_of_jobs ? no_run : seats_[seat].run;
}

// Brings a seat's standing up to date, and says whether it, or any below it, was not.
inline bool Tournament::refresh(std::uint32_t seat_index, const Group& group) {
  Seat& seat = seats_[seat_index];
  bool changed = false;
  if (seat.group != none) {
    changed = settle(groups_[seat.group]);
    seat.run = seats_[winning_seat(groups_[seat.group])].run;
  }
  Standing current{out_of_jobs, 0};
  if (runs_->size(seat.run) > 0) {
    const JobKey key = runs_->front(seat.run);
    // The bits of doubles that are not negative sort as their values do.
    const auto score = seat.score != nullptr ? std::bit_cast<std::uint64_t>(*seat.score) : 0;
    current = {key >> layout_.lead_shift << score_bits | score, key & group.tie_mask};
  }
  Standing& stored = standings_[seat_index];
  changed = changed || stored.major != current.major || stored.minor != current.minor;
  stored = current;
  return changed;
}

bool Tournament::settle(Group& group) {
  if (!group.is_played) {
    play_all(group);
    return true;
  }
  // Other lanes may have charged most of the shares since this lane's last turn.
  const std::uint32_t most_replays = 8 + group.count / 4;
  std::uint32_t replays = 0;
  while (refresh(winning_seat(group), group)) {
    if (++replays > most_replays) {
      play_all(group);
      break;
    }
    replay_winner(group);
  }
  return replays > 0;
}

// As OpenPBS compares two jobs: down both paths for the length of the shorter.
bool Tournament::beats(std::uint32_t left, std::uint32_t right, const Group& group) const {
  const Standing& first = standings_[left];
  const Standing& second = standings_[right];
  if (!group.compares_deep || first.major >> score_bits != second.major >> score_bits ||
      first.major == out_of_jobs || second.major == out_of_jobs) {
    return first.major < second.major + (first.minor < second.minor ? 1 : 0);
  }
  while (seats_[left].score != nullptr && seats_[right].score != nullptr) {
    if (standings_[left].major != standings_[right].major) {
      return standings_[left].major < standings_[right].major;
    }
    if (seats_[left].group == none || seats_[right].group == none) {
      break;
    }
    left = winning_seat(groups_[seats_[left].group]);
    right = winning_seat(groups_[seats_[right].group]);
  }
  return first.minor < second.minor;
}

// Match m is between the winners of 2m and 2m + 1, and seat s enters as number count + s.
void Tournament::play_all(Group& group) {
  const std::uint32_t count = group.count;
  for (std::uint32_t seat = 0; seat < count; ++seat) {
    refresh(group.first + seat, group);
  }
  winners_.resize(std::max<std::size_t>(winners_.size(), count));
  const auto winner_at = [&](std::uint32_t match) {
    return match >= count ? group.first + match - count : winners_[match];
  };
  for (std::uint32_t match = count - 1; match > 0; --match) {
    const std::uint32_t left = winner_at(2 * match);
    const std::uint32_t right = winner_at(2 * match + 1);
    const std::uint32_t winner = beats(right, left, group) ? right : left;
    winners_[match] = winner;
    losers_[group.first + match] = left ^ right ^ winner;
  }
  losers_[group.first] = winner_at(1);
  group.is_played = true;
}

void Tournament::replay_winner(const Group& group) {
  std::uint32_t* const losers = &losers_[group.first];
  std::uint32_t winner = losers[0];
  for (std::uint32_t match = (group.count + winner - group.first) / 2; match > 0; match /= 2) {
    // Who wins is unpredictable, so the two trade places by a mask and not by a branch.
    const std::uint32_t swap =
        (winner ^ losers[match]) & -static_cast<std::uint32_t>(beats(losers[match], winner, group));
    losers[match] ^= swap;
    winner ^= swap;
  }
  losers[0] = winner;
}

}  // namespace runorder
