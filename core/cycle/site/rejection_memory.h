#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/config/config.h"
#include "core/model/saved_state.h"

namespace runorder {

// Counts how often the host has rejected each job that still waits.
class RejectionMemory {
 public:
  RejectionMemory() = default;
  explicit RejectionMemory(const std::vector<Rejections>& saved) {
    for (const Rejections& job : saved) {
      jobs_[job.job_id] = {job};
    }
  }

  std::vector<Rejections> save() const {
    std::vector<Rejections> saved;
    saved.reserve(jobs_.size());
    for (const auto& [id, job] : jobs_) {
      saved.push_back(job.rejections);
    }
    std::ranges::sort(saved, {}, &Rejections::job_id);
    return saved;
  }

  bool empty() const { return jobs_.empty(); }

  const Rejections* find(std::uint64_t id) const {
    const auto job = jobs_.find(id);
    return job == jobs_.end() ? nullptr : &job->second.rejections;
  }

  // A cycle that is repeated counts once.
  void note_rejected(std::uint64_t id, Time now) {
    Rejections& job = jobs_[id].rejections;
    if (job.count == 0 || job.last_rejected != now) {
      job = {id, job.count + 1, now};
    }
  }

  // Notes that the job still waits, and says whether it is set aside.
  bool see_waiting(std::uint64_t id, Time now, const Rules& rules) {
    const auto known = jobs_.find(id);
    if (known == jobs_.end()) {
      return false;
    }
    known->second.seen = true;
    Rejections& job = known->second.rejections;
    job.last_rejected = std::min(job.last_rejected, now);
    return rules.set_aside_after > 0 && job.count >= rules.set_aside_after &&
           now < job.last_rejected + rules.set_aside_seconds;
  }

  void forget_unseen() {
    for (auto job = jobs_.begin(); job != jobs_.end();) {
      job = std::exchange(job->second.seen, false) ? std::next(job) : jobs_.erase(job);
    }
  }

 private:
  struct Entry {
    Rejections rejections;
    bool seen = false;
  };

  std::unordered_map<std::uint64_t, Entry> jobs_;
};

}  // namespace runorder
