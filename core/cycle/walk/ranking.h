#pragma once

#include "core/cycle/walk/judge.h"

namespace runorder {

// For Mode::rank: puts all jobs in order, finds what would become of each if the host tried them
// so, and marks those that it must hold back.
void rank_all(CycleState& cycle, Judge& judge);

}  // namespace runorder
