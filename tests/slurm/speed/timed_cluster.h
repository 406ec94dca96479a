#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/slurm/cluster/cluster.h"

namespace runorder::test_slurm {

// In CPU milliseconds.
struct Pass {
  double locked_ms = 0;
  double total_ms = 0;
};

// The threads that the lock timer watches.
inline const std::string multifactor_thread = "decay";
inline const std::string runorder_thread = "runorder";

enum class Slurmdbd : std::uint8_t { with, without };

// A private Slurm whose CPUs are all taken, and whose priority plugin is timed from outside.
class TimedCluster {
 public:
  TimedCluster(const std::string& priority_type, Slurmdbd slurmdbd);

  int pending() const { return pending_; }
  void submit_through_api(int count);
  void submit_with_sbatch(int count);
  // That moves nearly every other job up in the order.
  void cancel_oldest_job();

  void use_rules(const std::string& rules);
  // Has priority/multifactor recalculate, and gives its milliseconds under locks.
  double recalculate();
  // Those since the last call.
  std::vector<Pass> take_passes(const std::string& thread = runorder_thread);
  void wait_until(std::string_view what, const std::function<bool()>& is_done) {
    slurm_.wait_until(what, is_done);
  }

 private:
  test_support::TempFolder files_;
  Cluster slurm_;
  std::map<std::string, std::size_t> passes_taken_;
  int pending_ = 0;
  int oldest_job_ = 2;
};

}  // namespace runorder::test_slurm
