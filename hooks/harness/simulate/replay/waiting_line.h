#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "hooks/harness/simulate/replay/job_table.h"
#include "hooks/harness/simulate/replay/settings.h"

namespace runorder::harness::simulate {

// The jobs that wait, and which of them have a row in the table.
//
// Logs are full of floods of twins: jobs that differ only in when they came. Twins start in that
// order, and a cycle can start, plan or promote only so many. The others need no row yet, save the
// newest: its place can settle a tie between shares.
class WaitingLine {
 public:
  // With no `reach`, every job gets a row.
  WaitingLine(const Trace& trace, JobTable& table, std::optional<Reach> reach);

  // Jobs arrive in the trace's order.
  void add(JobIndex job);
  // For a job that starts. Its row stays.
  void remove(JobIndex job);
  // For a job that ends.
  void release(JobIndex job);
  // Gives a row to each job that a cycle is likely to get to.
  void show_reachable(Time now);
  // Says whether the cycle that started these jobs might have got to one with no row. If so there
  // are now more rows, and the cycle must be run again.
  bool show_more_if_outrun(std::span<const JobIndex> started);
  void show_all();

  // How many jobs share the fate of this one's row, itself included.
  std::int64_t stands_for(JobIndex job) const { return stands_for_[job]; }
  std::size_t size() const { return size_; }
  bool some_job_fits(std::int64_t ncpus) const {
    return !by_width_.empty() && by_width_.begin()->first <= ncpus;
  }

 private:
  static constexpr JobIndex none = UINT32_MAX;

  // From `oldest`, `shown` twins have rows. From `first_hidden` on, only `newest` has one.
  struct Twins {
    JobIndex oldest = none;
    JobIndex first_hidden = none;
    JobIndex newest = none;
    std::int64_t shown = 0;
    std::int64_t margin = 0;   // how many must have rows beyond those that start
    std::int64_t started = 0;  // in the cycle being checked
  };
  using Likeness = std::tuple<NameIndex, Seconds, std::int32_t, std::int64_t, std::int32_t,
                              std::uint32_t, NameIndex, NameIndex, NameIndex>;

  Likeness likeness_of(JobIndex job) const;
  void show(Twins& twins, std::int64_t count);

  const Trace& trace_;
  JobTable& table_;
  std::optional<Reach> reach_;
  std::size_t size_ = 0;
  std::map<std::int32_t, std::size_t> by_width_;
  std::map<Likeness, Twins> twins_;
  std::vector<Twins*> partly_hidden_;
  std::vector<JobIndex> next_twin_;        // by job
  std::vector<std::uint32_t> stands_for_;  // by job
  std::vector<std::int64_t> held_cpus_;    // by user
};

}  // namespace runorder::harness::simulate
