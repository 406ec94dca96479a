#include "hooks/harness/simulate/replay/job_table.h"

#include <algorithm>

namespace runorder::harness::simulate {

JobTable::JobTable(const Trace& trace, host::Instance& instance)
    : trace_(trace), positions_(trace.jobs.size()), submit_ranks_(trace.jobs.size()) {
  for (const std::string& name : trace.names) handles_.push_back(instance.register_name(name));
  constexpr std::uint32_t last_rank = (1U << 20U) - 1;
  for (std::size_t job = 1; job < trace.jobs.size(); ++job) {
    if (trace.jobs[job].submit == trace.jobs[job - 1].submit) {
      submit_ranks_[job] = std::min(submit_ranks_[job - 1] + 1, last_rank);
    }
  }
}

runorder_job JobTable::row_for(JobIndex job) const {
  const TraceJob& source = trace_.jobs[job];
  return {.id = job,
          .submit_time = trace_.origin + source.submit,
          .walltime_seconds = source.walltime,
          .mem_kb = source.mem_kb,
          .ncpus = source.ncpus,
          .ngpus = source.ngpus,
          .submit_rank = submit_ranks_[job],
          .queue = source.queue,
          .user = handles_[source.user],
          .group = handles_[source.group],
          .account = handles_[source.account],
          .share = handles_[source.share],
          .state = RUNORDER_JOB_QUEUED};
}

void JobTable::add(JobIndex job) {
  rows_.emplace_back();
  widths_.emplace_back();
  put(rows_.size() - 1, row_for(job));
}

void JobTable::replace(JobIndex job, JobIndex successor) {
  put(positions_[job], row_for(successor));
}

void JobTable::start(JobIndex job, Time now) {
  runorder_job row = rows_[positions_[job]];
  row.state = RUNORDER_JOB_RUNNING;
  row.start_time = trace_.origin + now;
  put(positions_[job], rows_[first_waiting_]);
  put(first_waiting_++, row);
}

void JobTable::finish(JobIndex job, Time now) {
  runorder_job& row = rows_[positions_[job]];
  row.state = RUNORDER_JOB_FINISHED;
  row.end_time = trace_.origin + now;
}

void JobTable::remove(JobIndex job) {
  put(positions_[job], rows_[first_++]);
  if (2 * first_ > rows_.size()) drop_unused_front();
}

void JobTable::put(std::size_t position, const runorder_job& row) {
  rows_[position] = row;
  widths_[position] = row.ncpus;
  positions_[row.id] = static_cast<std::uint32_t>(position);
}

void JobTable::drop_unused_front() {
  const std::size_t count = rows_.size() - first_;
  for (std::size_t position = 0; position < count; ++position) {
    put(position, rows_[first_ + position]);
  }
  rows_.resize(count);
  widths_.resize(count);
  first_waiting_ -= first_;
  first_ = 0;
}

}  // namespace runorder::harness::simulate
