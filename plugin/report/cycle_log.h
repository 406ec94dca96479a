#pragma once

#include "core/engine.h"
#include "plugin/report/log.h"

namespace runorder {

// Logs what a cycle found amiss: each kind of fault once an hour, however its figures change.
class CycleLog {
 public:
  void note(Log& log, Engine& engine, const CycleInput& input, const CycleResult& result);

 private:
  Throttle malformed_;
  Throttle formula_;
  Throttle clock_;
};

}  // namespace runorder
