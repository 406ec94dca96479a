#pragma once

#include <vector>

#include "core/containers/index_map.h"
#include "core/order/job_runs.h"
#include "core/shares/policy.h"

namespace runorder {

// The jobs of one lane that belong to one share, or to none.
struct RunOwner {
  Policy* policy = nullptr;
  ShareId share = 0;
  std::uint32_t contest = 0;
  std::uint32_t lane = 0;
};

// Finds each lane's best run. Every group of the share tree nominates its best to its parent, by a
// loser tree, and the policies' nominees meet at the top by their jobs' keys alone.
//
// Scores only grow within a cycle, so a standing that is out of date can only look too good. Nobody
// therefore tells the tournament of a charge or a pop: it checks the winner, and replays just that
// path until the winner is current.
class Tournament {
 public:
  // owners[r] owns run r.
  void build(JobRuns& runs, std::span<const RunOwner> owners, std::size_t lane_count,
             const KeyLayout& layout);
  struct Winner {
    RunId run = no_run;  // if the lane has no job left
    JobIndex job = no_job;
  };

  // Between two calls, only the winning run may be popped.
  Winner winner(std::uint32_t lane) {
    const Top& top = tops_[lane];
    if (top.run == no_run) {
      return winner_of(groups_[top.group]);
    }
    return runs_->size(top.run) > 0 ? Winner{top.run, row_of(runs_->front(top.run))} : Winner{};
  }
  // Whether taking jobs out of the lane's runs leaves the others in the same order. It may not
  // where policies meet, nor in a tree of uneven depth, whose ties are not transitive.
  bool is_total_order(std::uint32_t lane) const { return tops_[lane].is_total; }
  // For after the lanes' runs were changed in other ways.
  void forget_standings(const std::vector<bool>& lanes);

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  // Any seat's score may have changed, but only the last winner's job.
  enum class Check : std::uint8_t { score, score_and_job };

  struct Seat {
    JobKey played_key = 0;  // of its best job, as of its last match
    double played_score = 0;
    const double* score = nullptr;
    RunId run = no_run;  // of a group: its present best
    std::uint32_t group = none;
  };
  // A seat with the start of what it is compared by: lead, score, and the tie's first bits. That
  // settles nearly every match without a look at the seat.
  struct Player {
    std::uint64_t high;
    std::uint64_t low;
    std::uint32_t seat;
  };
  struct Group {
    std::uint32_t first = 0;  // its seats
    std::uint32_t count = 0;
    std::uint32_t lane = 0;
    bool compares_deep = false;  // equal scores send the comparison to the level below
    bool has_own_jobs = false;   // which have no score, so not even its members' scores can lead
    bool ties_by_arrival = false;
    bool is_played = false;
    bool was_mostly_stale = false;
  };
  struct Top {
    std::uint32_t group = none;
    RunId run = no_run;  // if the lane has just the one
    int depth = -1;      // of its first run
    bool is_total = true;
  };
  struct Entrant {
    const double* score;
    RunId run;
    std::uint32_t own_group;
    std::uint32_t group;
  };

  void enter(const Entrant& entrant);
  std::uint32_t group_for(const RunOwner& owner, ShareId node);
  void enter_run(const RunOwner& owner, RunId run);
  void take_seats();

  Winner winner_of(Group& group);
  bool settle(Group& group, Check first);
  bool refresh(Seat& seat, Check check);
  Player player_of(std::uint32_t seat, const Group& group) const;
  void play_all(Group& group);
  void replay_winner(const Group& group);
  bool beats(const Player& left, const Player& right, const Group& group) const;
  bool wins_tie(std::uint32_t left, std::uint32_t right, const Group& group) const;
  // Other lanes may have charged most shares since this lane's last turn. Past this many, playing
  // every match again is cheaper than replaying for each.
  static std::uint32_t most_replays(const Group& group) { return 8 + group.count / 4; }
  Seat& winning_seat(const Group& group) { return seats_[losers_[group.first].seat]; }

  JobRuns* runs_ = nullptr;
  KeyLayout layout_;
  std::vector<Top> tops_;
  std::vector<Group> groups_;  // the lanes' own come first
  IndexMap group_of_node_;
  std::vector<Entrant> entrants_;
  std::vector<Seat> seats_;
  std::vector<Player> losers_;  // per group: the winner, then the loser of each match
  std::vector<Player> winners_;
};

}  // namespace runorder
