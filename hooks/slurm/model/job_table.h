#pragma once

#include <runorder.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "hooks/slurm/model/queue_image.h"

namespace runorder::slurm {

// The handles for an owner's user and group.
using OwnerNames = std::function<std::pair<runorder_name, runorder_name>(const Owner&)>;

// An image as the library's rows: for each waiting job, task by task, one row per partition; then
// the runs.
class JobTable {
 public:
  // The rows of one waiting job.
  struct Extent {
    std::uint32_t first_row = 0;
    std::uint32_t task_count = 0;  // of an array, only as many as could matter
  };

  // The image must outlive the table's use.
  void build(const QueueImage& image, const runorder_rules& rules, const OwnerNames& names);
  runorder_cycle cycle();

  // Passes the rows that have an obstacle as RUNORDER_JOB_QUEUED or as RUNORDER_JOB_BLOCKED.
  void set_state_of_obstructed(std::uint32_t state);

  const QueueImage& image() const { return *image_; }
  const std::vector<runorder_job>& rows() const { return rows_; }
  const Extent& extent(std::size_t job) const { return extents_[job]; }
  // These two are for the rows of waiting jobs.
  const WaitingJob& job_of(std::uint32_t row) const { return image_->waiting[jobs_[row]]; }
  Obstacle obstacle(std::uint32_t row) const { return obstacles_[row]; }
  std::uint32_t waiting_rows() const { return static_cast<std::uint32_t>(jobs_.size()); }
  std::uint32_t pool_of(std::uint32_t row) const { return image_->queues[rows_[row].queue].pool; }

 private:
  void add_task(std::uint32_t job, std::uint32_t task, runorder_job row, Obstacle obstacle);
  void rank_submissions();
  void put_demoted_jobs_last();

  const QueueImage* image_ = nullptr;
  std::vector<runorder_job> rows_;
  std::vector<std::uint32_t> jobs_;
  std::vector<Obstacle> obstacles_;
  std::vector<Extent> extents_;
  std::string name_;
};

// Whether an administrator has put the job ahead of all that we rank.
bool is_promoted(const QueueImage& image, const WaitingJob& job, const runorder_rules& rules);

}  // namespace runorder::slurm
