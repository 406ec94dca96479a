#include "hooks/slurm/model/row_verdicts.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "hooks/slurm/model/bands.h"

namespace runorder::slurm {
namespace {

// How many jobs of a pool, beyond those that can start now, could start before the next pass.
constexpr std::uint32_t most_next_in_line = 256;

struct Ranking {
  const runorder_rules& rules;
  const runorder_result& result;
  // The order if no job had an obstacle. It gives such jobs the priority that they should have
  // when Slurm finds the obstacle gone, which it does before we do. May be empty.
  std::span<const std::uint32_t> unobstructed_order;
};

std::span<const std::uint32_t> order_of(const runorder_result& result) {
  return {result.order, result.order_count};
}

bool lets_nothing_pass(const runorder_rules& rules, const runorder_result& result) {
  return rules.strict_ordering == 1 && rules.backfill_depth == 0 && result.top_job_count == 0;
}

// Per pool, the last rank in the leading band. With a backfill depth that is its last top job's.
std::vector<std::uint32_t> last_leading_ranks(const JobTable& table,
                                              const runorder_result& result) {
  std::vector<std::uint32_t> last(table.image().pools.size(), RowVerdict::no_place);
  if (result.top_job_count == 0) return last;
  std::vector<bool> is_top(table.waiting_rows());
  for (const runorder_top_job& top : std::span(result.top_jobs, result.top_job_count)) {
    is_top[top.job] = true;
  }
  for (std::uint32_t rank = 0; rank < result.order_count; ++rank) {
    if (is_top[result.order[rank]]) last[table.pool_of(result.order[rank])] = rank;
  }
  return last;
}

void set_priorities(const JobTable& table, const Ranking& ranking,
                    std::vector<RowVerdict>& verdicts) {
  const std::vector<std::uint32_t> last_leading = last_leading_ranks(table, ranking.result);
  const bool all_lead = ranking.rules.strict_ordering != 1;
  std::uint32_t rank = 0;   // in the ranking
  std::uint32_t given = 0;  // the same, with the obstructed jobs put in between
  const auto give_priority = [&](std::uint32_t row) {
    const bool leads = all_lead || rank <= last_leading[table.pool_of(row)];
    verdicts[row].priority = (leads ? leading_band(ranking.rules) : low_band).at(given++);
  };

  const std::span<const std::uint32_t> order = order_of(ranking.result);
  for (const std::uint32_t row : ranking.unobstructed_order) {
    if (table.obstacle(row) != Obstacle::none) {
      give_priority(row);
    } else if (rank < order.size()) {
      give_priority(order[rank]);
      ++rank;
    }
  }
  for (; rank < order.size(); ++rank) give_priority(order[rank]);
}

void set_places(const JobTable& table, const runorder_result& result,
                std::vector<RowVerdict>& verdicts) {
  struct Line {
    std::uint32_t length = 0;
    std::uint32_t next_in_line = 0;
    std::int64_t ncpus = 0;  // of those next in line
  };
  std::vector<Line> lines(table.image().pools.size());
  for (const std::uint32_t row : order_of(result)) {
    const std::uint32_t pool = table.pool_of(row);
    Line& line = lines[pool];
    RowVerdict& verdict = verdicts[row];
    verdict.place = line.length++;
    if (result.reasons[row] == RUNORDER_REASON_STARTED) {
      verdict.could_start_soon = true;
    } else if (line.next_in_line < most_next_in_line &&
               line.ncpus < table.image().pools[pool].ncpus) {
      verdict.could_start_soon = true;
      ++line.next_in_line;
      if (result.reasons[row] != RUNORDER_REASON_NEVER_FITS) line.ncpus += table.rows()[row].ncpus;
    }
  }
}

// The library counts CPUs, but Slurm must find nodes. If it finds none for a job, its backfill
// scheduler would start a smaller one behind it. So a strict order lets go only of jobs that are
// alike, and of the next kind once those have started.
void release_one_kind_at_a_time(const JobTable& table, const Ranking& ranking,
                                std::vector<RowVerdict>& verdicts) {
  const QueueImage& image = table.image();
  const auto kind_of = [&](std::uint32_t row) {
    const runorder_job& job = table.rows()[row];
    return std::tuple(image.node_sets[job.queue], table.job_of(row).layout, job.ncpus, job.mem_kb,
                      job.ngpus);
  };
  struct Gate {
    std::optional<decltype(kind_of(0))> kind;
    bool closed = false;
  };
  std::vector<Gate> gates(image.pools.size());
  const auto is_promoted_row = [&](std::uint32_t row) {
    return is_promoted(image, table.job_of(row), ranking.rules);
  };
  const auto can_run = [&](std::uint32_t row) {
    return verdicts[row].reason != RUNORDER_REASON_NEVER_FITS &&
           verdicts[row].reason != RUNORDER_REASON_STARTED_ELSEWHERE;
  };

  for (const std::uint32_t row : order_of(ranking.result)) {
    if (is_promoted_row(row) && can_run(row)) gates[table.pool_of(row)].closed = true;
  }
  for (const std::uint32_t row : order_of(ranking.result)) {
    if (verdicts[row].held || !can_run(row)) continue;
    Gate& gate = gates[table.pool_of(row)];
    if (!gate.kind) gate.kind = kind_of(row);
    gate.closed = gate.closed || gate.kind != kind_of(row);
    if (gate.closed) {
      verdicts[row].held = true;
      verdicts[row].reason = RUNORDER_REASON_STRICT_ORDER;
    }
  }
}

void judge_rows(const JobTable& table, const Ranking& ranking, std::vector<RowVerdict>& verdicts) {
  const runorder_result& result = ranking.result;
  for (std::uint32_t row = 0; row < table.waiting_rows(); ++row) {
    verdicts[row].reason = result.reasons[row];
    verdicts[row].held = ranking.rules.may_hold_back != 0 && result.hold_back[row] != 0 &&
                         table.rows()[row].state == RUNORDER_JOB_QUEUED;
  }
  set_priorities(table, ranking, verdicts);
  set_places(table, result, verdicts);
  if (lets_nothing_pass(ranking.rules, result)) {
    release_one_kind_at_a_time(table, ranking, verdicts);
  }
}

bool has_obstacles(const JobTable& table) {
  for (std::uint32_t row = 0; row < table.waiting_rows(); ++row) {
    if (table.obstacle(row) != Obstacle::none) return true;
  }
  return false;
}

// Slurm sees an obstacle end before we do. A job that would then be first in its pool is better not
// held back, or the one behind it would take the room.
void mark_first_once_clear(const JobTable& table, const runorder_result& unobstructed,
                           std::vector<RowVerdict>& verdicts) {
  std::vector<bool> has_first(table.image().pools.size());
  for (const std::uint32_t row : order_of(unobstructed)) {
    if (table.obstacle(row) == Obstacle::none) has_first[table.pool_of(row)] = true;
    // Behind another obstructed job, the reason could hide one that the calendar gives.
    const bool is_allowed = unobstructed.hold_back[row] == 0 ||
                            (unobstructed.reasons[row] == RUNORDER_REASON_STRICT_ORDER &&
                             unobstructed.next_change == RUNORDER_NEVER);
    verdicts[row].is_first_once_clear =
        is_allowed && !has_first[table.pool_of(row)] && table.obstacle(row) != Obstacle::set_last;
  }
}

// Obstacles of one sort often end together, and Slurm would then backfill a smaller job around a
// larger one before it. So such a job is held back after all.
void keep_smaller_jobs_behind(const JobTable& table, const runorder_result& unobstructed,
                              std::vector<RowVerdict>& verdicts) {
  std::map<std::pair<std::uint32_t, Obstacle>, Resources> largest;
  for (const std::uint32_t row : order_of(unobstructed)) {
    if (!verdicts[row].is_first_once_clear) continue;
    const runorder_job& job = table.rows()[row];
    Resources& before = largest[{table.pool_of(row), table.obstacle(row)}];
    if (job.ncpus < before.ncpus || job.mem_kb < before.mem_kb || job.ngpus < before.ngpus) {
      verdicts[row].is_first_once_clear = false;
    } else {
      before = {.mem_kb = job.mem_kb, .ncpus = job.ncpus, .ngpus = job.ngpus};
    }
  }
}

// Gives the order if no job had an obstacle, and fills in what follows for those that have one.
std::vector<std::uint32_t> rank_unobstructed(host::Instance& instance, JobTable& table,
                                             const runorder_rules& rules,
                                             std::vector<RowVerdict>& verdicts) {
  table.set_state_of_obstructed(RUNORDER_JOB_QUEUED);
  const runorder_result result = instance.run(table.cycle(), RUNORDER_MODE_RANK);
  table.set_state_of_obstructed(RUNORDER_JOB_BLOCKED);
  set_places(table, result, verdicts);
  if (rules.has_reserve == 0) mark_first_once_clear(table, result, verdicts);
  if (lets_nothing_pass(rules, result)) keep_smaller_jobs_behind(table, result, verdicts);
  for (std::uint32_t row = 0; row < table.waiting_rows(); ++row) {
    if (table.obstacle(row) == Obstacle::none) verdicts[row] = {};
  }
  return {result.order, result.order + result.order_count};
}

}  // namespace

runorder_result rank_rows(host::Instance& instance, JobTable& table, const runorder_rules& rules,
                          std::vector<RowVerdict>& verdicts) {
  verdicts.assign(table.waiting_rows(), {});
  std::vector<std::uint32_t> unobstructed_order;
  if (has_obstacles(table))
    unobstructed_order = rank_unobstructed(instance, table, rules, verdicts);
  const runorder_result result = instance.run(table.cycle(), RUNORDER_MODE_RANK);
  judge_rows(table, {rules, result, unobstructed_order}, verdicts);
  return result;
}

}  // namespace runorder::slurm
