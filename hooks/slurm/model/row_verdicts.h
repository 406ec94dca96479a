#pragma once

#include <runorder.h>

#include <cstdint>
#include <span>
#include <vector>

#include "hooks/slurm/model/job_table.h"

namespace runorder::slurm {

// What Slurm must be told about one row for the library's ranking to come true.
struct RowVerdict {
  static constexpr std::uint32_t kUnranked = RUNORDER_NO_JOB;

  std::uint32_t priority = 0;       // 0 if the ranking has no place for it
  std::uint32_t place = kUnranked;  // in its pool's order
  std::uint8_t reason = 0;          // a runorder_reason
  bool held = false;
  bool could_start_soon = false;

  bool starts() const { return reason == RUNORDER_REASON_STARTED && !held; }
};

struct Ranking {
  const runorder_rules& rules;
  const runorder_result& result;
  // The order if no job had an obstacle. It gives such jobs the priority that they should have
  // when Slurm finds the obstacle gone, which it does before we do. May be empty.
  std::span<const std::uint32_t> unobstructed_order;
};

// One verdict for each of the table's waiting rows.
void judge_rows(const JobTable& table, const Ranking& ranking, std::vector<RowVerdict>& verdicts);

// Whether judge_rows() has a use for Ranking::unobstructed_order.
bool needs_unobstructed_order(const JobTable& table, const runorder_rules& rules);

}  // namespace runorder::slurm
