#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hooks/common/cycle_table.h"
#include "hooks/common/instance.h"
#include "hooks/pbs/cluster/cluster.h"
#include "hooks/pbs/cycle/offers.h"

namespace runorder::pbs {

// What the library says of a job, or of all the queued subjobs of an array.
struct Verdict {
  const Job* job = nullptr;
  std::uint8_t reason = RUNORDER_REASON_NONE;  // an array's is that of its next subjob
  bool hold_back = false;                      // likewise
  bool is_top_job = false;
  bool is_passed_over = false;  // it would start, but PBS keeps refusing its kind
  std::int64_t starts = 0;      // how many of its rows can start now
  bool has_held_row = false;
};

// The verdicts on all waiting jobs.
struct Verdicts {
  std::vector<Verdict> ranked;  // in the library's order; jobs at a run limit come last
  std::vector<Verdict> unranked;
};

// `jobs` is what translate() returned for the table. Jobs of the `refused` kinds keep their places,
// but the room that PBS will not give them is offered to others.
Verdicts ask_library(host::Instance& instance, host::CycleTable& table,
                     std::span<const Job* const> jobs, const Cluster& cluster,
                     const Kinds& refused);

}  // namespace runorder::pbs
