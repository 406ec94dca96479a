#include "core/order/tournament.h"

#include <array>
#include <bit>

namespace runorder {
namespace {

constexpr int score_bits = 63;  // of a double that is not negative, which sort as its values do
constexpr JobKey out_of_jobs = ~JobKey{0};

}  // namespace

void Tournament::enter(const Entrant& entrant) {
  entrants_.push_back(entrant);
  ++groups_[entrant.group].count;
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
  groups_.push_back(
      {.lane = owner.lane,
       .ties_by_arrival = owner.policy->tie_break() == Policy::TieBreak::queued_first});
  group_of_node_.insert(key, group);
  enter({is_top ? nullptr : &owner.policy->score(node), no_run, group, parent});
  groups_[parent].compares_deep = !is_top;
  return group;
}

void Tournament::enter_run(const RunOwner& owner, RunId run) {
  if (owner.policy == nullptr) {
    enter({nullptr, run, none, owner.lane});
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
    enter({nullptr, run, none, group});
    groups_[group].compares_deep = groups_[group].has_own_jobs = true;
    top.is_total = false;
  } else {
    enter({&policy.score(owner.share), run, none, group_for(owner, parent)});
  }
}

void Tournament::take_seats() {
  std::uint32_t seated = 0;
  for (Group& group : groups_) {
    group.first = seated;
    seated += std::exchange(group.count, 0);
  }
  seats_.resize(seated);
  losers_.resize(seated);
  for (const Entrant& entrant : entrants_) {
    Group& group = groups_[entrant.group];
    seats_[group.first + group.count++] = {
        .score = entrant.score, .run = entrant.run, .group = entrant.own_group};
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

void Tournament::forget_standings(const std::vector<bool>& lanes) {
  for (Group& group : groups_) {
    group.is_played = group.is_played && !lanes[group.lane];
  }
}

Tournament::Winner Tournament::winner_of(Group& group) {
  if (group.count == 0) {
    return {};
  }
  settle(group, Check::score_and_job);
  const Seat& seat = winning_seat(group);
  return seat.played_key == out_of_jobs ? Winner{} : Winner{seat.run, row_of(seat.played_key)};
}

// Brings a seat up to date, and says whether it, or any below it, was not.
inline bool Tournament::refresh(Seat& seat, Check check) {
  bool changed = false;
  if (seat.group != none) {
    changed = settle(groups_[seat.group], check);
    const Seat& best = winning_seat(groups_[seat.group]);
    seat.run = best.run;
    seat.played_key = best.played_key;
  } else if (check == Check::score_and_job) {
    const JobKey key = runs_->size(seat.run) > 0 ? runs_->front(seat.run) : out_of_jobs;
    changed = std::exchange(seat.played_key, key) != key;
  }
  const double score = seat.score != nullptr ? *seat.score : 0;
  return std::exchange(seat.played_score, score) != score || changed;
}

inline Tournament::Player Tournament::player_of(std::uint32_t seat, const Group& group) const {
  const JobKey key = seats_[seat].played_key;
  if (key == out_of_jobs) {
    return {UINT64_MAX, UINT64_MAX, seat};
  }
  const int tie_bits = key_bits - score_bits - layout_.lead_width;
  JobKey summary = key >> layout_.lead_shift << score_bits;
  if (!group.has_own_jobs) {
    summary |= std::bit_cast<std::uint64_t>(seats_[seat].played_score);
  }
  summary <<= tie_bits;
  if (!group.compares_deep) {
    const int tie_width = group.ties_by_arrival ? layout_.sort_keys_shift : layout_.lead_shift;
    const auto tie = static_cast<std::uint64_t>(key << (2 * word_bits - tie_width) >> word_bits);
    summary |= tie >> (word_bits - tie_bits);
  }
  return {static_cast<std::uint64_t>(summary >> word_bits), static_cast<std::uint64_t>(summary),
          seat};
}

// As OpenPBS compares two jobs: down both paths for the length of the shorter, then by their keys.
bool Tournament::wins_tie(std::uint32_t left, std::uint32_t right, const Group& group) const {
  const JobKey mask = group.ties_by_arrival ? layout_.without_sort_keys : out_of_jobs;
  const JobKey left_key = seats_[left].played_key & mask;
  const JobKey right_key = seats_[right].played_key & mask;
  while (seats_[left].score != nullptr && seats_[right].score != nullptr) {
    if (seats_[left].played_score != seats_[right].played_score) {
      return seats_[left].played_score < seats_[right].played_score;
    }
    if (seats_[left].group == none || seats_[right].group == none) {
      break;
    }
    left = losers_[groups_[seats_[left].group].first].seat;
    right = losers_[groups_[seats_[right].group].first].seat;
  }
  return left_key < right_key;
}

inline bool Tournament::beats(const Player& left, const Player& right, const Group& group) const {
  if (((left.high ^ right.high) | (left.low ^ right.low)) == 0) [[unlikely]] {
    return left.high != UINT64_MAX && wins_tie(left.seat, right.seat, group);
  }
  return (JobKey{left.high} << word_bits | left.low) <
         (JobKey{right.high} << word_bits | right.low);
}

// Match m is between the winners of 2m and 2m + 1, and seat s enters as number count + s.
void Tournament::play_all(Group& group) {
  const std::uint32_t count = group.count;
  std::uint32_t stale = 0;
  const Seat* const last_winner = group.is_played ? &winning_seat(group) : nullptr;
  for (Seat& seat : std::span(&seats_[group.first], count)) {
    const bool may_have_moved = last_winner == nullptr || &seat == last_winner;
    stale += refresh(seat, may_have_moved ? Check::score_and_job : Check::score) ? 1 : 0;
  }
  winners_.resize(std::max<std::size_t>(winners_.size(), count));
  const auto winner_at = [&](std::uint32_t match) {
    return match >= count ? player_of(group.first + match - count, group) : winners_[match];
  };
  for (std::uint32_t match = count - 1; match > 0; --match) {
    const std::array pair{winner_at(2 * match), winner_at(2 * match + 1)};
    const bool second_wins = beats(pair[1], pair[0], group);
    winners_[match] = pair[second_wins ? 1 : 0];
    losers_[group.first + match] = pair[second_wins ? 0 : 1];
  }
  losers_[group.first] = winner_at(1);
  group.was_mostly_stale = std::exchange(group.is_played, true) && stale > most_replays(group);
}

inline void Tournament::replay_winner(const Group& group) {
  Player* const losers = &losers_[group.first];
  Player winner = player_of(losers[0].seat, group);
  for (std::uint32_t match = (group.count + winner.seat - group.first) / 2; match > 0; match /= 2) {
    // Who wins is unpredictable, so the two trade places by a mask and not by a branch.
    Player& loser = losers[match];
    const std::uint64_t mask = -static_cast<std::uint64_t>(beats(loser, winner, group));
    const auto trade = [mask]<typename Word>(Word& ours, Word& theirs) {
      const Word difference = (ours ^ theirs) & static_cast<Word>(mask);
      ours ^= difference;
      theirs ^= difference;
    };
    trade(winner.high, loser.high);
    trade(winner.low, loser.low);
    trade(winner.seat, loser.seat);
  }
  losers[0] = winner;
}

bool Tournament::settle(Group& group, Check first) {
  std::uint32_t replays = 0;
  while (group.is_played && !group.was_mostly_stale && replays <= most_replays(group)) {
    if (!refresh(winning_seat(group), replays == 0 ? first : Check::score)) {
      return replays > 0;
    }
    replay_winner(group);
    ++replays;
  }
  play_all(group);
  return true;
}

}  // namespace runorder
