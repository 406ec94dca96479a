#pragma once

#include <optional>

#include "core/cycle/cycle_state.h"

namespace runorder {

// What the ended cycle did with one job.
struct JobStanding {
  JobIndex job = no_job;
  Reason reason = Reason::none;
  std::optional<std::uint32_t> position;  // in the order, if it got a turn
  std::optional<Time> planned_start;
  bool is_overdue = false;  // and promoted for it
  Resources free;           // in its pool at its turn, or else at the end
};

// Looks jobs up in the ended cycle. The indexes are built when first needed, not by the cycle.
class Standings {
 public:
  explicit Standings(const CycleState& cycle) : cycle_(cycle) {}

  void forget() { is_indexed_ = false; }
  JobStanding of(JobIndex job);

 private:
  static constexpr std::uint32_t no_position = UINT32_MAX;

  void index();

  const CycleState& cycle_;
  bool is_indexed_ = false;
  Buffer<std::uint32_t> positions_;
  IndexMap top_job_of_;
  IndexMap promotion_of_;
};

}  // namespace runorder
