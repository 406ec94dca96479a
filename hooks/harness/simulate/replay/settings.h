#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/harness/simulate/trace/trace.h"

namespace runorder::harness::simulate {

// What bounds the number of like jobs that one cycle can get to.
struct Reach {
  std::int64_t backfill_depth = 0;
  Seconds overdue_after = INT64_MAX;
  std::int64_t overdue_percent = 0;
};

// What the simulator must know of a configuration, as the library tells it.
struct Settings {
  struct Policy {
    std::string name;
    std::string share_by;
  };

  std::optional<Policy> policy;        // the one whose shares are reported
  std::optional<Reach> reach;          // unset if any job may bear on the others
  std::vector<Seconds> longest_waits;  // of either period
  std::string timezone;                // empty unless the configuration sets one
  std::vector<std::pair<std::string, std::string>> changed;  // from the defaults: key and value
};

Settings read_settings(host::Instance& instance);

}  // namespace runorder::harness::simulate
