#pragma once

#include <string>
#include <vector>

#include "core/explain/standing.h"

namespace runorder {

// Tells a job's owner about its place in the cycle that has just ended.
class Explainer {
 public:
  explicit Explainer(CycleState& cycle) : cycle_(cycle), standings_(cycle) {}

  void begin() { standings_.forget(); }
  std::string describe(JobIndex job);
  std::string explain(JobIndex job);

 private:
  void replay_charges(std::uint32_t until_position);
  std::vector<std::uint32_t> rivals_of(JobIndex job, std::uint32_t before) const;
  std::string place_line(const JobStanding& standing) const;
  std::string share_line(JobIndex job);
  std::string overdue_line(const JobStanding& standing) const;

  CycleState& cycle_;
  Standings standings_;
};

}  // namespace runorder
