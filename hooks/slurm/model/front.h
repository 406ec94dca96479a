#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hooks/slurm/model/bands.h"
#include "hooks/slurm/model/row_verdicts.h"

namespace runorder::slurm {

// Tells from a job's priority how far up in its pool a ranking put it. A job that is far from
// starting needs less of our time under slurmctld's locks. One that no pass has ranked is in front.
class Front {
 public:
  void draw(const JobTable& table, std::span<const RowVerdict> verdicts);

  // Too far back to keep anybody waiting yet.
  bool is_past_the_head(std::uint32_t pool, std::uint32_t priority) const {
    return is_ranked(priority) && pool < lines_.size() && priority <= lines_[pool].past_the_head;
  }
  // Too far back to start before the next pass.
  bool is_far_back(std::uint32_t pool, std::uint32_t priority) const {
    return is_ranked(priority) && pool < lines_.size() && priority <= lines_[pool].far_back;
  }

 private:
  // The highest priority of each sort; 0 if there is no such job.
  struct Lines {
    std::uint32_t past_the_head = 0;
    std::uint32_t far_back = 0;
  };

  std::vector<Lines> lines_;
};

}  // namespace runorder::slurm
