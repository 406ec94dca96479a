#pragma once

#include <vector>

#include "core/containers/dense_index_map.h"
#include "core/order/keys/key_packer.h"
#include "core/order/overdue.h"
#include "core/order/tournament/tournament.h"
#include "core/order/turn_ring.h"

namespace runorder {

// The order of one cycle, worked out only as far as it is read: the overdue jobs, then the lane
// whose turn it is, and there the best job by express, formula, share, sort keys and arrival.
class Lineup {
 public:
  struct Pick {
    JobIndex job = no_job;
    RunId run = no_run;  // see owners()
    bool is_overdue = false;
    JobIndex upcoming = 0;  // a job that is due soon, whose row is worth fetching
  };

  void begin(const Rules& rules, const QueuePlans& plans, JobValues& values);
  // False, and no change, if the policy bars the share's jobs.
  bool add(JobIndex job, const QueuePlan& queue, ShareId share) {
    const std::uint64_t key = std::uint64_t{share} * contest_count_ + queue.contest;
    RunId run = run_of_owner_.find(key);
    if (run == IndexMap::absent) [[unlikely]] {
      if (run = add_run(key, queue, share); run == no_run) {
        return false;
      }
    }
    runs_.add(job, run);
    return true;
  }
  // Takes a key that end_block() has given.
  void note_overdue(const JobKey& key) {
    overdue_.note_overdue(static_cast<std::uint32_t>(&key - runs_.staged().data()));
  }
  void note_running(const Job& job) { overdue_.note_running(job); }
  // Call it after at most KeyPacker::block_size jobs were added. Returns their keys.
  std::span<const JobKey> end_block();
  void count_waiting() const;
  // Call it once the policies have settled.
  void finish(JobRuns::Sorting sorting);

  // Takes the next job out; no_job at the end. The turn stays with its lane until pass_turn().
  Pick pop();
  void pass_turn() {
    if (!last_was_overdue_) {
      ring_.pass_turn();
    }
  }
  bool has_overdue() const { return next_promoted_ < promoted_.size(); }
  std::size_t remaining() const { return remaining_; }
  // Drops the jobs that already have a reason to wait, wherever that leaves the order of the others
  // as it is.
  void sift(const Reason* reasons);

  std::span<const Pick> promoted() const { return promoted_; }
  std::span<const RunOwner> owners() const { return owners_; }
  const KeyPacker& keys() const { return packer_; }

 private:
  RunId add_run(std::uint64_t key, const QueuePlan& queue, ShareId share);
  void promote_overdue();
  std::size_t sift_run(std::span<JobKey> keys, const RunOwner& owner, const Reason* reasons);
  std::size_t keep_barriers(std::span<JobKey> keys, std::size_t hopeful);

  const Rules* rules_ = nullptr;
  const QueuePlans* plans_ = nullptr;

  std::uint64_t contest_count_ = 0;
  JobRuns runs_;
  std::vector<RunOwner> owners_;
  DenseIndexMap run_of_owner_;
  KeyPacker packer_;
  KeyLayout layout_;

  Overdue overdue_;
  std::vector<Pick> promoted_;
  std::size_t next_promoted_ = 0;
  bool last_was_overdue_ = false;
  Tournament tournament_;
  TurnRing ring_;
  std::size_t remaining_ = 0;
  std::uint32_t prefetch_places_ = 1;
  std::vector<bool> is_sifted_;  // by lane
  std::vector<JobKey> barriers_;
};

inline Lineup::Pick Lineup::pop() {
  last_was_overdue_ = has_overdue();
  if (last_was_overdue_) [[unlikely]] {
    return promoted_[next_promoted_++];
  }
  for (auto lane = ring_.current(); lane != TurnRing::no_lane; lane = ring_.current()) {
    const auto [run, job] = tournament_.pop(lane);
    if (run == no_run) {
      ring_.remove_current();
      continue;
    }
    --remaining_;
    return {job, run, false, row_of(runs_.peek(run, prefetch_places_))};
  }
  return {};
}

}  // namespace runorder
