#pragma once

#include <runorder.h>

#include <cstdint>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/slurm/model/job_table.h"

namespace runorder::slurm {

// What Slurm must be told about one row for the library's ranking to come true.
struct RowVerdict {
  static constexpr std::uint32_t no_place = RUNORDER_NO_JOB;
  static constexpr std::uint32_t shortest_front = 500;

  std::uint32_t priority = 0;      // 0 if the ranking has no place for it
  std::uint32_t place = no_place;  // in its pool's order; with an obstacle, as if no job had one
  std::uint8_t reason = 0;         // a runorder_reason
  bool held = false;
  bool could_start_soon = false;
  bool is_first_once_clear = false;  // of its obstacle

  bool is_far_back() const { return place >= shortest_front && !could_start_soon; }
  bool starts() const { return reason == RUNORDER_REASON_STARTED && !held; }
};

// Has the library rank the table, and gives one verdict for each of its waiting rows.
runorder_result rank_rows(host::Instance& instance, JobTable& table, const runorder_rules& rules,
                          std::vector<RowVerdict>& verdicts);

}  // namespace runorder::slurm
