#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/slurm/daemon/slurm_api.h"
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
  };

  // Fills in the image's pools, queues and node sets.
  Partitions(host::Instance& instance, QueueImage& image);

  const Partition* find(const part_record_t* record) const;

  Resources requested(const job_record_t& job, const Partition& partition);
  Resources allocated(const job_record_t& job, const Partition& partition) const;

  // What a running job holds on draining nodes is no loss to the usable ones.
  void allow_for_unusable_nodes(const job_record_t& job, const Resources& held);

 private:
  void add_pools(const std::vector<std::uint32_t>& pool_of_queue);
  Resources from_counts(const std::uint64_t* counts, const Partition& partition) const;
  double billing_of(const std::uint64_t* counts, std::uint64_t cpus,
                    const part_record_t& partition);

  QueueImage& image_;
  std::vector<Partition> partitions_;
  std::unordered_map<const part_record_t*, std::uint32_t> queues_;
  int gpu_position_ = -1;  // among the TRES
  bool allocates_whole_nodes_ = false;
  bool all_nodes_usable_ = true;

  // Neighbouring jobs mostly ask for the same.
  const part_record_t* billed_partition_ = nullptr;
  std::vector<std::uint64_t> billed_counts_;
  double billing_ = 0;
  std::vector<std::uint64_t> counts_;
};

}  // namespace runorder::slurm
