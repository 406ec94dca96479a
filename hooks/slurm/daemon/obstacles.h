#pragma once

#include <cstdint>
#include <unordered_map>

#include "hooks/slurm/daemon/partitions.h"
#include "hooks/slurm/daemon/slurm_api.h"
#include "hooks/slurm/model/queue_image.h"

namespace runorder::slurm {

// Finds out what Slurm itself holds a job back for. The reason that Slurm shows is not enough: it
// stops looking at a job while we hold it back. Use one for one hold of the job write lock.
class ObstacleFinder {
 public:
  // Testing the accounting limits is dear, and is needed only where jobs are held back.
  ObstacleFinder(std::int64_t now, bool tests_limits);

  Obstacle find(job_record_t& job, const WaitingJob& waiting,
                const Partitions::Partition& partition, const Resources& resources);

 private:
  bool is_at_a_limit(const job_record_t& job, const part_record_t& partition,
                     const Resources& resources);

  std::int64_t now_;
  bool tests_limits_;
  bool has_found_a_limit_ = false;
  std::unordered_map<std::uint64_t, bool> tested_;  // by a hash of all that the limits depend on
};

}  // namespace runorder::slurm
