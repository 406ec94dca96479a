#pragma once

#include <array>
#include <vector>

#include "core/containers/buffer.h"
#include "core/order/tournament/bracket.h"
#include "core/order/tournament/standing_format.h"

namespace runorder {

// Finds each lane's best job. Every group of the bracket nominates its best to its parent, by a
// tree of matches.
//
// Scores only grow within a cycle, so a standing that is out of date can only look too good. Nobody
// therefore tells the tournament of a charge: it checks the winner, and replays just that path
// until the winner is current.
class Tournament {
 public:
  struct Winner {
    RunId run = no_run;  // if the lane has no job left
    JobIndex job = no_job;
  };

  // owners[r] owns run r.
  void build(JobRuns& runs, std::span<const RunOwner> owners, std::size_t lane_count,
             const KeyLayout& layout);

  // Takes the lane's best job out of its run.
  Winner pop(std::uint32_t lane) {
    const Bracket::Top& top = bracket_.tops[lane];
    Winner winner;
    if (top.run == no_run) {
      winner = winner_of(bracket_.groups[top.group]);
    } else if (runs_->size(top.run) > 0) {
      winner = {top.run, row_of(runs_->front(top.run))};
    }
    if (winner.run != no_run) {
      runs_->pop(winner.run);
    }
    return winner;
  }
  // Whether taking jobs out of the lane's runs leaves the others in the same order. It may not
  // where policies meet, nor in a tree of uneven depth, whose ties are not transitive.
  bool is_total_order(std::uint32_t lane) const { return bracket_.tops[lane].is_total; }
  // For after the lanes' runs were changed in other ways.
  void forget_standings(const std::vector<bool>& lanes);

 private:
  using Seat = Bracket::Seat;
  using Group = Bracket::Group;

  Winner winner_of(Group& group);
  bool settle(Group& group);
  bool update_job(Seat& seat);
  Standing standing_of(const Group& group, std::uint32_t place) const;
  void enter_seats(Group& group);
  void line_up(Group& group);
  void play_all(Group& group);
  void replay(Group& group, std::uint32_t place, Standing standing);
  void scan(Group& group, std::uint32_t last_winner);
  bool catch_up(Group& group, std::uint32_t stale_scores);
  bool update_all(Group& group);
  void play_again(Group& group, std::uint32_t place, Standing standing);
  Standing better(Standing left, Standing right, Group& group, std::uint64_t not_place) const;
  Standing break_tie(Standing left, Standing right, Group& group) const;
  bool wins_tie(std::uint32_t left, std::uint32_t right, const Group& group) const;

  bool scores_come_first(const Group& group) const {
    return !has_leads_ && group.ties != Bracket::Ties::by_level_below_unscored;
  }
  // Match m is between the winners of 2m and 2m + 1, and place p enters as number width + p.
  Standing* standings_of(const Group& group) const { return &standings_[group.first * 2UL]; }
  Standing* entrants_of(const Group& group) const { return standings_of(group) + group.width; }
  std::uint32_t place_of(Standing standing) const {
    return static_cast<std::uint32_t>(standing) & place_mask_;
  }
  std::uint32_t winning_seat(const Group& group) const {
    return group.first + place_of(standings_of(group)[1]);
  }
  const StandingFormat& format_of(const Group& group) const {
    return formats_[static_cast<std::size_t>(group.ties)];
  }

  JobRuns* runs_ = nullptr;
  Bracket bracket_;
  JobKey without_sort_keys_ = 0;
  bool has_leads_ = false;
  bool has_several_lanes_ = false;
  std::uint32_t place_mask_ = 0;
  std::array<StandingFormat, 4> formats_;  // by Bracket::Ties
  Buffer<Standing> standings_;
  Buffer<std::uint32_t> records_;  // of a scan: the places whose score no earlier one is below
};

}  // namespace runorder
