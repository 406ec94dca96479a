#pragma once

#include <runorder.h>

#include <cstdint>
#include <unordered_set>

#include "hooks/common/instance.h"
#include "hooks/slurm/model/plan.h"
#include "hooks/slurm/model/roster.h"

namespace runorder::slurm {

struct LookSettings {
  host::Instance& instance;
  const runorder_rules& rules;
  const Front& front;                                     // the last pass's
  const std::unordered_set<std::uint32_t>& changed_jobs;  // since the last look
  std::int64_t ended_since;                               // runs that ended before are left out
};

// Takes images of slurmctld's queue. Most of a long queue is far from starting and just as it was,
// so such jobs are taken from the last image. Those near the front are always read in full.
class QueueReader {
 public:
  // `image` is the last one, with a new `now`. It needs the job write lock, and read locks on the
  // rest.
  void read(const LookSettings& settings, QueueImage& image);

  // Call it once the plan made from an image is carried out; else the next is read in full.
  void remember(const Plan& plan, QueueImage& image);
  void forget() { remembers_ = false; }

 private:
  bool read_roster(const LookSettings& settings, QueueImage& image);

  Roster roster_;
  QueueImage earlier_;
  bool remembers_ = false;
  std::uint64_t surroundings_ = 0;
};

}  // namespace runorder::slurm
