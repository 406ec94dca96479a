#pragma once

#include <vector>

#include "core/engine.h"

namespace runorder {

// The first cycle of an engine that started without its ledger. That cycle could not know what had
// been charged already, so it is kept, to be run again once the ledger can be read.
class BlindStart {
 public:
  BlindStart(const CycleInput& input, SavedState state_after);

  // The state that `engine` would be in had it started from `stored`.
  SavedState catch_up(const SavedState& stored, const Engine& engine, Names& names) const;

 private:
  SavedState replay(const SavedState& stored, const Config& config, Names& names) const;

  Time now_;
  std::vector<Pool> pools_;
  std::vector<Queue> queues_;
  std::vector<Job> runs_;
  std::vector<Name> resource_names_;
  std::vector<double> resource_values_;
  SavedState state_after_;
};

}  // namespace runorder
