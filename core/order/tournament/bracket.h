#pragma once

#include <span>
#include <vector>

#include "core/containers/index_map.h"
#include "core/order/job_runs.h"
#include "core/shares/policy.h"

namespace runorder {

// The jobs of one lane that belong to one share, or to none.
struct RunOwner {
  Policy* policy = nullptr;
  ShareId share = 0;
  std::uint16_t contest = 0;
  std::uint16_t lane = 0;
};

static_assert(limits::queues <= UINT16_MAX);

// Who plays whom in the tournament. In each lane, every group of the share tree has a seat for each
// member with jobs there, and the policies meet in a group of the lane's own.
class Bracket {
 public:
  static constexpr std::uint32_t no_group = UINT32_MAX;
  static constexpr double no_score = 0;

  // What decides between seats with equal leads and scores.
  enum class Ties : std::uint8_t {
    by_key,
    by_arrival,
    by_level_below,
    by_level_below_unscored,  // a group's own jobs have no score, so not even its members' can lead
  };

  // For a run, or for a group below.
  struct Seat {
    JobKey played_key = 0;  // of its best job, as of its last match
    double played_score = 0;
    RunId run = no_run;
    std::uint32_t group = no_group;
    bool is_spent = true;  // that job has been taken
  };
  struct Group {
    std::uint32_t first = 0;  // its seats
    std::uint32_t count = 0;
    Ties ties = Ties::by_key;

    // The tournament's.
    bool is_played = false;
    bool has_had_ties = false;
    std::uint8_t rounds = 0;
    std::uint32_t width = 0;  // its count when all matches were last played
    std::uint16_t scans_left = 0;
    std::uint16_t scans_to_try = 0;
    std::uint32_t calm_turns = 0;  // since many of its scores were last found stale

    std::uint32_t lane = 0;
    std::uint32_t parent = no_group;
    int depth = 0;
    const double* score = &no_score;
  };
  // Where a lane's matches begin: levels with a single seat decide nothing.
  struct Top {
    std::uint32_t group = no_group;
    RunId run = no_run;    // if the lane has just the one
    int depth = -1;        // of its first run
    bool is_total = true;  // see Tournament::is_total_order()
  };

  // owners[r] owns run r.
  void draw(std::span<const RunOwner> owners, std::size_t lane_count);

  // The group's last seat takes its place.
  void unseat(Group& group, std::uint32_t place) {
    const std::uint32_t last = group.first + --group.count;
    seats[group.first + place] = seats[last];
    scores[group.first + place] = scores[last];
  }
  bool has_score(std::uint32_t seat) const { return scores[seat] != &no_score; }
  std::span<const double* const> scores_of(const Group& group) const {
    return {&scores[group.first], group.count};
  }

  std::vector<Top> tops;      // by lane
  std::vector<Group> groups;  // the lanes' own come first
  std::vector<Seat> seats;
  std::vector<const double*> scores;  // by seat

 private:
  std::uint32_t group_for(const RunOwner& owner, ShareId node);
  std::uint32_t enter_run(const RunOwner& owner);
  void take_seats(std::span<const RunOwner> owners);

  IndexMap group_of_node_;
  std::vector<std::uint32_t> group_of_run_;
};

}  // namespace runorder
