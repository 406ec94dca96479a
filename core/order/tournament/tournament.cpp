#include "core/order/tournament/tournament.h"

#include <bit>

namespace runorder {
namespace {

constexpr JobKey out_of_jobs = ~JobKey{0};
constexpr std::uint32_t few_replays = 3;

}  // namespace

void Tournament::build(JobRuns& runs, std::span<const RunOwner> owners, std::size_t lane_count,
                       const KeyLayout& layout) {
  runs_ = &runs;
  bracket_.draw(owners, lane_count);
  const std::uint32_t most_seats = std::ranges::max(bracket_.groups, {}, &Group::count).count;
  standings_.make_room(bracket_.seats.size() * 2);
  records_.make_room(most_seats + 1);
  without_sort_keys_ = layout.without_sort_keys;
  place_mask_ = std::bit_ceil(most_seats) - 1;
  const JobKey lead = runs.varying_bits() >> layout.lead_shift << layout.lead_shift;
  const JobKey rest = runs.varying_bits() ^ lead;
  has_leads_ = lead != 0;
  has_several_lanes_ = lane_count > 1;
  formats_ = {StandingFormat(lead, rest, true, place_mask_),
              StandingFormat(lead, rest & without_sort_keys_, true, place_mask_),
              StandingFormat(lead, 0, true, place_mask_),
              StandingFormat(lead, 0, false, place_mask_)};
}

void Tournament::forget_standings(const std::vector<bool>& lanes) {
  for (Group& group : bracket_.groups) {
    group.is_played = group.is_played && !lanes[group.lane];
  }
}

// As OpenPBS compares two jobs: down both paths for the length of the shorter, then by their keys.
bool Tournament::wins_tie(std::uint32_t left, std::uint32_t right, const Group& group) const {
  const std::vector<Seat>& seats = bracket_.seats;
  if (seats[left].played_key == out_of_jobs) {
    return false;
  }
  const JobKey mask = group.ties == Bracket::Ties::by_arrival ? without_sort_keys_ : out_of_jobs;
  const bool wins_by_key = (seats[left].played_key & mask) < (seats[right].played_key & mask);
  while (bracket_.has_score(left) && bracket_.has_score(right)) {
    if (seats[left].played_score != seats[right].played_score) {
      return seats[left].played_score < seats[right].played_score;
    }
    if (seats[left].group == Bracket::no_group || seats[right].group == Bracket::no_group) {
      break;
    }
    const Group& below_left = bracket_.groups[seats[left].group];
    const Group& below_right = bracket_.groups[seats[right].group];
    if (!below_left.is_played || !below_right.is_played) {
      return !below_left.is_played;
    }
    left = winning_seat(below_left);
    right = winning_seat(below_right);
  }
  return wins_by_key;
}

[[gnu::noinline]] Standing Tournament::break_tie(Standing left, Standing right,
                                                 Group& group) const {
  group.has_had_ties = true;
  return wins_tie(group.first + place_of(left), group.first + place_of(right), group) ? left
                                                                                      : right;
}

inline Standing Tournament::better(Standing left, Standing right, Group& group,
                                   std::uint64_t not_place) const {
  const Standing difference = left ^ right;
  if ((static_cast<std::uint64_t>(difference >> word_bits) |
       (static_cast<std::uint64_t>(difference) & not_place)) == 0) [[unlikely]] {
    return break_tie(left, right, group);
  }
  return left < right ? left : right;
}

inline Standing Tournament::standing_of(const Group& group, std::uint32_t place) const {
  const Seat& seat = bracket_.seats[group.first + place];
  return seat.played_key == out_of_jobs
             ? StandingFormat::without_jobs(place)
             : format_of(group).of(seat.played_key, seat.played_score, place);
}

// Says whether the seat's job, or anything below it, was out of date.
inline bool Tournament::update_job(Seat& seat) {
  const bool was_spent = std::exchange(seat.is_spent, false);
  if (seat.group == Bracket::no_group) {
    if (was_spent) {
      seat.played_key = runs_->size(seat.run) > 0 ? runs_->front(seat.run) : out_of_jobs;
    }
    return was_spent;
  }
  Group& below = bracket_.groups[seat.group];
  const bool changed = settle(below);
  seat.played_key = bracket_.seats[winning_seat(below)].played_key;
  return changed;
}

// Finding a seat's best job costs a pass over its jobs. In a short cycle most seats' scores keep
// them from ever winning, so until they do, they play with the best key there could be.
void Tournament::enter_seats(Group& group) {
  const std::span scores = bracket_.scores_of(group);
  const double least_score =
      *std::ranges::min(scores, {}, [](const double* score) { return *score; });
  const bool needs_all = !scores_come_first(group) || runs_->sorting() == JobRuns::Sorting::whole;
  for (std::uint32_t place = 0; place < group.count; ++place) {
    Seat& seat = bracket_.seats[group.first + place];
    seat = {.run = seat.run, .group = seat.group};
    if (needs_all || *scores[place] == least_score) {
      update_job(seat);
    }
  }
  group.is_played = true;
  group.scans_left = 0;
}

// Enters each seat that has jobs, or else one that has none, with its present score.
void Tournament::line_up(Group& group) {
  for (std::uint32_t place = group.count; place-- > 0 && group.count > 1;) {
    if (bracket_.seats[group.first + place].played_key == out_of_jobs) {
      bracket_.unseat(group, place);
    }
  }
  group.width = group.count;
  for (std::uint32_t place = 0; place < group.count; ++place) {
    bracket_.seats[group.first + place].played_score = *bracket_.scores[group.first + place];
    entrants_of(group)[place] = standing_of(group, place);
  }
}

void Tournament::play_all(Group& group) {
  line_up(group);
  Standing* const standings = standings_of(group);
  const std::uint64_t not_place = ~std::uint64_t{place_mask_};
  for (std::size_t match = group.width - 1; match > 0; --match) {
    standings[match] = better(standings[2 * match], standings[2 * match + 1], group, not_place);
  }
  group.rounds = static_cast<std::uint8_t>(std::bit_width(group.width - 1));
}

// Some paths are a match shorter. They end against a dummy, so that the loop's length never varies.
inline void Tournament::replay(Group& group, std::uint32_t place, Standing standing) {
  Standing* const standings = standings_of(group);
  standings[0] = ~Standing{0};
  const std::uint64_t not_place = ~std::uint64_t{place_mask_};
  std::size_t match = group.width + place;
  for (std::uint32_t rounds = group.rounds; rounds > 0; --rounds) {
    standing = better(standings[match ^ 1], standing, group, not_place);
    match /= 2;
    standings[match] = standing;
  }
}

// Only the seats with the least score play, and no match is recorded.
void Tournament::scan(Group& group, std::uint32_t last_winner) {
  Seat* const seats = &bracket_.seats[group.first];
  Standing* const entrants = entrants_of(group);
  if (seats[last_winner].played_key == out_of_jobs && group.count > 1) {
    bracket_.unseat(group, last_winner);
    entrants[last_winner] = standing_of(group, last_winner);
  }
  const std::span scores = bracket_.scores_of(group);
  double least_score = std::numeric_limits<double>::infinity();
  std::uint32_t* record = records_.data();
#pragma GCC unroll 4
  for (std::uint32_t place = 0; place < scores.size(); ++place) {
    *record = place;
    record += static_cast<std::size_t>(*scores[place] <= least_score);
    least_score = std::min(*scores[place], least_score);
  }
  const StandingFormat& format = format_of(group);
  const std::uint64_t not_place = ~std::uint64_t{place_mask_};
  Standing best = ~Standing{0};
  while (record != records_.data() && *scores[*--record] == least_score) {
    seats[*record].played_score = least_score;
    best = better(format.with_score(entrants[*record], least_score), best, group, not_place);
  }
  standings_of(group)[1] = best;
}

// Between two turns of a lane, other lanes may charge so many of its shares that playing all
// matches is cheaper than replaying for each. If that happens at nearly every turn, scanning is
// cheaper yet, and the longer it goes on, the longer the group keeps scanning. Says whether the
// winner is known.
bool Tournament::catch_up(Group& group, std::uint32_t stale_scores) {
  const std::uint32_t replays_per_scan = few_replays + group.count / 32;
  const std::uint32_t replays_per_all_matches = 2 * few_replays + group.count / 8;
  bool should_scan = false;
  if (stale_scores == replays_per_scan && scores_come_first(group)) {
    constexpr std::uint32_t few_turns = 6;
    constexpr int growth = 4;
    constexpr int most_scans = 1000;
    should_scan = std::exchange(group.calm_turns, 0) <= few_turns;
    group.scans_to_try = static_cast<std::uint16_t>(
        should_scan ? std::min(growth * (group.scans_to_try + 1), most_scans)
                    : group.scans_to_try / growth);
  }
  if (!should_scan && stale_scores != replays_per_all_matches) {
    return false;
  }
  play_all(group);
  group.scans_left = should_scan ? group.scans_to_try : 0;
  return true;
}

// Against a group's own jobs only keys count. So a member with a stale score could knock out the
// rightful winner, lose to those jobs, and never be found out. Says whether any seat was stale.
bool Tournament::update_all(Group& group) {
  bool changed = false;
  for (std::uint32_t index = group.first; index < group.first + group.count; ++index) {
    Seat& seat = bracket_.seats[index];
    if (seat.is_spent || seat.played_score < *bracket_.scores[index]) {
      update_job(seat);
      changed = true;
    }
  }
  return changed;
}

inline void Tournament::play_again(Group& group, std::uint32_t place, Standing standing) {
  entrants_of(group)[place] = standing;
  if (group.scans_left == 0) [[likely]] {
    replay(group, place, standing);
  } else if (--group.scans_left > 0) {
    scan(group, place);
  } else {
    play_all(group);
    group.calm_turns = 0;
  }
}

// Makes the group's winner current, and says whether it was not.
bool Tournament::settle(Group& group) {
  bool changed = !group.is_played;
  if (changed) [[unlikely]] {
    enter_seats(group);
  } else if (group.ties == Bracket::Ties::by_level_below_unscored && has_several_lanes_)
      [[unlikely]] {
    changed = update_all(group);
  }
  if (changed) [[unlikely]] {
    play_all(group);
  }
  ++group.calm_turns;
  for (std::uint32_t stale_scores = 0;; changed = true) {
    const std::uint32_t place = place_of(standings_of(group)[1]);
    Seat& seat = bracket_.seats[group.first + place];
    const double score = *bracket_.scores[group.first + place];
    const bool score_moved = std::exchange(seat.played_score, score) < score;
    const bool is_group = seat.group != Bracket::no_group;
    // A group that is about to lose on its score can put off its own matches.
    const bool can_wait = score_moved && is_group && !has_leads_ &&
                          (!seat.is_spent || bracket_.groups[seat.group].scans_left > 0);
    const bool job_moved = !can_wait && update_job(seat);
    // A group's standing shows its job only by the lead, unless ties go by keys.
    const bool job_shows =
        job_moved && (!is_group || has_leads_ || seat.played_key == out_of_jobs ||
                      group.ties < Bracket::Ties::by_level_below);
    if (!score_moved && !job_shows && !(job_moved && group.has_had_ties)) {
      return changed || job_moved;
    }
    if (score_moved && ++stale_scores >= few_replays && catch_up(group, stale_scores))
        [[unlikely]] {
      continue;
    }
    play_again(group, place,
               job_shows ? standing_of(group, place)
                         : format_of(group).with_score(entrants_of(group)[place], score));
  }
}

Tournament::Winner Tournament::winner_of(Group& top) {
  if (top.count == 0) {
    return {};
  }
  settle(top);
  for (const Group* group = &top;;) {
    Seat& seat = bracket_.seats[winning_seat(*group)];
    if (seat.played_key == out_of_jobs) {
      return {};
    }
    seat.is_spent = true;
    if (seat.group == Bracket::no_group) {
      return {seat.run, row_of(seat.played_key)};
    }
    group = &bracket_.groups[seat.group];
  }
}

}  // namespace runorder
