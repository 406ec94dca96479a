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
  // no_run if the lane has no job left.
  RunId winner(std::uint32_t lane) {
    const Top& top = tops_[lane];
    if (top.run != no_run) {
      return runs_->size(top.run) > 0 ? top.run : no_run;
    }
    return winner_of(groups_[top.group]);
  }
  // Whether taking jobs out of the lane's runs leaves the others in the same order. It may not
  // where policies meet, nor in a tree of uneven depth, whose ties are not transitive.
  bool is_total_order(std::uint32_t lane) const { return tops_[lane].is_total; }
  // For after runs were changed in other ways than by pop(), in lanes with a total order.
  void forget_standings();

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct Standing {
    JobKey major;  // the best job's lead, then the score
    JobKey minor;  // its key, or as much of that as breaks ties
  };
  struct Seat {
    const double* score = nullptr;
    RunId run = no_run;  // of a group: its present best
    std::uint32_t group = none;
  };
  struct Group {
    JobKey tie_mask = ~JobKey{0};
    std::uint32_t first = 0;  // its seats
    std::uint32_t count = 0;
    std::uint32_t lane = 0;
    bool compares_deep = false;  // equal scores send the comparison to the level below
    bool is_played = false;
  };
  struct Top {
    std::uint32_t group = none;
    RunId run = no_run;  // if the lane has just the one
    int depth = -1;      // of its first run
    bool is_total = true;
  };
  struct Entrant {
    Seat seat;
    std::uint32_t group;
  };

  void enter(const Seat& seat, std::uint32_t group);
  std::uint32_t group_for(const RunOwner& owner, ShareId node);
  void enter_run(const RunOwner& owner, RunId run);
  void take_seats();

  RunId winner_of(Group& group);
  bool settle(Group& group);
  bool refresh(std::uint32_t seat, const Group& group);
  void play_all(Group& group);
  void replay_winner(const Group& group);
  bool beats(std::uint32_t left, std::uint32_t right, const Group& group) const;
  std::uint32_t winning_seat(const Group& group) const { return losers_[group.first]; }

  JobRuns* runs_ = nullptr;
  KeyLayout layout_;
  std::vector<Top> tops_;
  std::vector<Group> groups_;  // the lanes' own come first
  IndexMap group_of_node_;
  std::vector<Entrant> entrants_;
  std::vector<Seat> seats_;
  std::vector<Standing> standings_;    // by seat
  std::vector<std::uint32_t> losers_;  // per group: the winner, then the loser of each match
  std::vector<std::uint32_t> winners_;
};

}  // namespace runorder
