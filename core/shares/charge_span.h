#pragma once

#include <algorithm>

#include "core/model/cycle_input.h"
#include "core/model/saved_state.h"

namespace runorder {

// The stretch of time whose usage a cycle charges. No two cycles' spans overlap, so nothing is
// charged twice however often a job or a cycle is repeated, and no job needs to be remembered.
struct ChargeSpan {
  Time from = 0;
  Time until = 0;          // the policy's present: `now`, unless the clock is behind
  Seconds shift_back = 0;  // by which stored times move to meet a clock that was set back for good
  ChargeMark mark;         // to store once the span is charged

  // The part of a running or finished job that lies in the span; empty if until <= from.
  ChargeSpan part_of(const Job& job) const {
    const Time end =
        job.state == JobState::finished ? std::max(job.end_time, job.start_time + 1) : until;
    return {std::max(from, job.start_time), std::min(until, end)};
  }
};

ChargeSpan next_span(const ChargeMark& mark, Time now);

}  // namespace runorder
