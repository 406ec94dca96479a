#include "hooks/slurm/model/run_tracker.h"

#include <algorithm>

namespace runorder::slurm {

void RunTracker::add_forgotten_runs(QueueImage& image) {
  std::erase_if(forgotten_, [&](const Run& run) { return run.end_time + 1 < previous_now_; });
  note_unseen_runs(image);
  end_vanished_runs(image);
  image.runs.insert(image.runs.end(), forgotten_.begin(), forgotten_.end());
  previous_now_ = image.now;
}

// A job that was started and requeued between two images ran for a moment: that counts as a second.
void RunTracker::note_unseen_runs(const QueueImage& image) {
  Restarts restarts;
  for (const WaitingJob& job : image.waiting) {
    if (job.restart_count == 0) continue;
    restarts.emplace(job.id, job.restart_count);
    const auto before = previous_restarts_.find(job.id);
    const bool restarted = before == previous_restarts_.end() || before->second < job.restart_count;
    if (restarted && previous_now_ != 0 && job.submit_time >= previous_now_ &&
        !previous_runs_.contains(job.id)) {
      forgotten_.push_back(
          {job.id, job.owner, image.requests[job.first_request].resources, image.now, image.now});
    }
  }
  previous_restarts_ = std::move(restarts);
}

void RunTracker::end_vanished_runs(const QueueImage& image) {
  std::unordered_map<std::uint32_t, Run> runs(image.runs.size());
  for (const Run& run : image.runs) runs.emplace(run.id, run);

  for (auto [id, run] : previous_runs_) {
    const auto current = runs.find(id);
    if (current != runs.end() && current->second.start_time == run.start_time) continue;
    if (run.end_time == 0) {
      const std::int64_t latest = current == runs.end() ? image.now : current->second.start_time;
      run.end_time = std::max(run.start_time, latest);
    }
    if (run.end_time + 1 >= previous_now_) forgotten_.push_back(run);
  }
  // A reconfiguration may have removed partitions.
  std::erase_if(forgotten_,
                [&](const Run& run) { return run.resources.queue >= image.queues.size(); });
  previous_runs_ = std::move(runs);
}

}  // namespace runorder::slurm
