#pragma once

#include <runorder.h>

#include <cstdint>
#include <span>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/harness/simulate/trace/trace.h"

namespace runorder::harness::simulate {

using JobIndex = std::uint32_t;  // into Trace::jobs

// The rows that the library reads, kept from cycle to cycle: started jobs, then waiting ones.
// Each change moves at most two rows. A row's id is its JobIndex.
class JobTable {
 public:
  JobTable(const Trace& trace, host::Instance& instance);

  void add(JobIndex job);
  // Both wait.
  void replace(JobIndex job, JobIndex successor);
  void start(JobIndex job, Time now);
  void finish(JobIndex job, Time now);
  // Only a job that has started.
  void remove(JobIndex job);

  std::span<const runorder_job> rows() const { return std::span(rows_).subspan(first_); }
  // The CPUs of the last rows, which wait. Scanning these costs far less than scanning the rows.
  std::span<const std::int32_t> waiting_widths() const {
    return std::span(widths_).subspan(first_waiting_);
  }

 private:
  runorder_job row_for(JobIndex job) const;
  void put(std::size_t position, const runorder_job& row);
  void drop_unused_front();

  const Trace& trace_;
  std::vector<runorder_name> handles_;  // by NameIndex
  std::vector<runorder_job> rows_;
  std::vector<std::int32_t> widths_;         // by position
  std::vector<std::uint32_t> positions_;     // by job
  std::vector<std::uint32_t> submit_ranks_;  // by job
  std::size_t first_ = 0;
  std::size_t first_waiting_ = 0;
};

}  // namespace runorder::harness::simulate
