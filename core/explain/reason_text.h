#pragma once

#include <string>

#include "core/explain/standing.h"

namespace runorder {

// Why the job waits, with the figures, in one sentence.
std::string reason_sentence(const CycleState& cycle, const JobStanding& standing);
// What its owner or an administrator can do about that; empty if the job does not wait.
std::string remedy(const CycleState& cycle, const JobStanding& standing);

}  // namespace runorder
