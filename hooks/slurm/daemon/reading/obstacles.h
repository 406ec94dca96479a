#pragma once

#include <cstdint>
#include <unordered_map>

#include "hooks/slurm/daemon/reading/memo.h"
#include "hooks/slurm/daemon/reading/partitions.h"
#include "hooks/slurm/daemon/slurm_api.h"
#include "hooks/slurm/model/front.h"
#include "hooks/slurm/model/queue_image.h"

namespace runorder::slurm {

// Finds out what Slurm itself holds a job back for. The reason that Slurm shows is not enough: it
// stops looking at a job while we hold it back. Use one for one hold of the job write lock.
class ObstacleFinder {
 public:
  // `front` is the last pass's.
  ObstacleFinder(std::int64_t now, const runorder_rules& rules, const Front& front);

  Needs needs_of(const job_record_t& job, const Partitions::Partition& partition,
                 const Resources& resources) const;
  Obstacle find(job_record_t& job, const WaitingJob& waiting,
                const Partitions::Partition& partition, const Request& request);

 private:
  bool lacks_a_licence(job_record_t& job, const Needs& needs);
  bool is_at_a_limit(const job_record_t& job, const Partitions::Partition& partition,
                     const Request& request);

  std::int64_t now_;
  const Front& front_;
  Memo<bool> lacking_licences_;
  bool tests_limits_;
  bool has_found_a_limit_ = false;
  std::unordered_map<std::uint64_t, bool> tested_;  // whether a kind of job is at a limit
};

}  // namespace runorder::slurm
