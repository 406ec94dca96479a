#pragma once

#include "core/cycle/cycle_state.h"

namespace runorder {

// The one pass over the host's jobs: leaves out those that cannot be considered, sums and charges
// what runs, and files the rest in the lineup, which is then ready to be walked.
void take_in_jobs(CycleState& cycle);

}  // namespace runorder
