#pragma once

#include <span>
#include <vector>

#include "hooks/slurm/daemon/reading/memo.h"
#include "hooks/slurm/daemon/reading/obstacles.h"
#include "hooks/slurm/daemon/reading/partitions.h"
#include "hooks/slurm/daemon/reading/queue_reader.h"

namespace runorder::slurm {

// Puts job records into an image. It is valid only while the locks under which it was made are
// held.
class JobReader {
 public:
  // Empties the image, and fills in its partitions.
  JobReader(const LookSettings& settings, QueueImage& image);

  void read(job_record_t& job);
  // Takes a waiting job from an earlier image, and reads only what stands in its way. False, with
  // nothing done, if the record shows that it has changed.
  bool recall(job_record_t& job, const QueueImage& earlier, const WaitingJob& known);
  void finish();

 private:
  bool still_holds(const Request& request, const job_record_t& job,
                   const QueueImage& earlier) const;
  Owner owner_of(const job_record_t& job);
  runorder_name account_of(const job_record_t& job);
  WaitingJob describe(const job_record_t& job);
  Request request_of(const job_record_t& job, const Partitions::Partition& partition);
  void read_waiting(job_record_t& job);
  void read_circumstances(job_record_t& job, WaitingJob& waiting);
  void add_other_components(const job_record_t& leader, WaitingJob& waiting);
  void read_run(const job_record_t& job);

  const LookSettings& settings_;
  QueueImage& image_;
  // The record with an array's own id has its last tasks, so it goes after those split from it.
  std::vector<WaitingJob> arrays_;
  Memo<runorder_name> accounts_;  // by association
  Partitions partitions_;
  ObstacleFinder obstacles_;
};

}  // namespace runorder::slurm
