#pragma once

#include "core/cycle/walk/judge.h"

namespace runorder {

// Offers the lineup's jobs one by one, charges those that start or are planned, and ends as soon as
// the mode allows.
class Walk {
 public:
  Walk(CycleState& cycle, Judge& judge) : cycle_(cycle), judge_(judge) {}

  void begin();
  // The next job that may start, or no_job. Its outcome must be reported before the next call.
  JobIndex next();
  bool awaits_report() const { return offered_.job != no_job; }
  void report(Outcome outcome);

 private:
  using Pick = Lineup::Pick;

  void charge(const Pick& pick);
  void end_turn(const Pick& pick, QueuePlan& queue, Reason reason);
  void finish_if_done(PoolState& pool);
  void finish(Reason for_the_rest);
  void sift_if_due();
  void mark_hopeless();

  CycleState& cycle_;
  Judge& judge_;
  Pick offered_;
  bool finished_ = false;
  std::uint32_t open_pools_ = 0;
  bool all_done_pools_stopped_ = true;
  std::size_t wasted_turns_ = 0;  // since the last sifting
  std::size_t patience_ = 0;
};

}  // namespace runorder
