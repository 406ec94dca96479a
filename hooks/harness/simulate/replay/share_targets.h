#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/harness/simulate/replay/grouping.h"

namespace runorder::harness::simulate {

// The CPU time that each share was due. A target changes as others come and go, so the library is
// asked from time to time, and its answer applies to the CPU time used until the next.
class ShareTargets {
 public:
  ShareTargets(const Grouping& shares, std::string policy);

  void add_busy(double cpu_seconds) { busy_since_asked_ += cpu_seconds; }
  void ask(host::Instance& instance, std::int64_t epoch_now);

  double target(std::size_t share) const { return share < targets_.size() ? targets_[share] : 0; }
  // By share.
  const std::vector<double>& due_cpu_seconds();

 private:
  void settle();

  const Grouping& shares_;
  std::string policy_;
  std::vector<double> targets_;
  std::vector<double> due_;
  double busy_since_asked_ = 0;
};

}  // namespace runorder::harness::simulate
