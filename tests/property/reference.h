#pragma once

#include "tests/property/scenario.h"

namespace runorder::test_support {

struct Expected {
  std::vector<JobIndex> order;
  std::vector<JobIndex> started;
  std::vector<std::pair<JobIndex, Time>> top_jobs;
};

// The manual's rules, written as plainly as they can be and with no thought for speed: every turn
// looks at every job afresh. It shares no code with the engine.
Expected reference_cycle(const Scenario& scenario, Mode mode);

}  // namespace runorder::test_support
