#pragma once

#include <string>

#include "core/explain/standing.h"

namespace runorder {

struct Comparison {
  std::string rule;    // the rule that decided, with its figures
  std::string remedy;  // what would have decided otherwise
};

// Why one job came before another. The policies' scores must be as they were at `ahead`'s turn.
Comparison compare(const CycleState& cycle, const JobStanding& ahead, const JobStanding& behind);

}  // namespace runorder
