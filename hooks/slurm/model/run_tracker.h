#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "hooks/slurm/model/queue_image.h"

namespace runorder::slurm {

// Slurm forgets a run as soon as it requeues, resumes or purges the job. This remembers it for as
// long as the library needs in order to charge it.
class RunTracker {
 public:
  // Call it with every image, in order.
  void add_forgotten_runs(QueueImage& image);

 private:
  using Restarts = std::unordered_map<std::uint32_t, std::uint16_t>;

  void end_vanished_runs(const QueueImage& image);
  void note_unseen_runs(const QueueImage& image);

  std::int64_t previous_now_ = 0;
  std::unordered_map<std::uint32_t, Run> previous_runs_;  // each job's latest
  Restarts previous_restarts_;
  std::vector<Run> forgotten_;
};

}  // namespace runorder::slurm
