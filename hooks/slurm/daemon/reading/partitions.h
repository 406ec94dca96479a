#pragma once

#include <cstdint>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/slurm/daemon/reading/memo.h"
#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/model/queue_image.h"

namespace runorder::slurm {

// Slurm's partitions as queues and pools, and what a job needs of them. It is valid only while the
// locks under which it was made are held.
class Partitions {
 public:
  struct Partition {
    const part_record_t* record = nullptr;
    std::uint32_t queue = 0;
    std::uint32_t usable_nodes = 0;
    std::uint32_t pool = 0;
  };

  // Fills in the image's pools, queues and node sets.
  Partitions(host::Instance& instance, const runorder_rules& rules, QueueImage& image);

  const Partition* find(const part_record_t* record);
  const Partition& of(const Request& request) const { return partitions_[request.resources.queue]; }

  Resources requested(const job_record_t& job, const Partition& partition);
  Resources allocated(const job_record_t& job, const Partition& partition) const;

  // What a running job holds on draining or reserved nodes is no loss to the usable ones.
  void allow_for_unusable_nodes(const job_record_t& job, const Resources& held);

 private:
  void add_pools(std::size_t count);
  std::uint64_t cpus_for(const job_record_t& job, const Partition& partition) const;
  Resources from_counts(const std::uint64_t* counts, const Partition& partition) const;
  double billing_of(const std::uint64_t* counts, std::uint64_t cpus, const Partition& partition);

  QueueImage& image_;
  bool keeps_a_reserve_;
  Bitmap capacity_;  // the nodes that count
  std::vector<Partition> partitions_;
  Memo<const Partition*> by_record_;
  Memo<double> billings_;
  int gpu_position_ = -1;  // among the TRES
  bool allocates_whole_nodes_ = false;
  bool all_nodes_usable_ = true;
};

}  // namespace runorder::slurm
