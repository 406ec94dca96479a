#pragma once

#include "core/containers/buffer.h"
#include "core/model/cycle_input.h"

namespace runorder {

// Keeps a job that has rows in several queues from being started, planned or charged more than
// once.
class Alternatives {
 public:
  void clear() { in_use_ = false; }
  void begin(Table<Job> jobs) {
    first_row_.make_room(jobs.size());
    marks_.make_room(jobs.size());
    for (JobIndex row = 0; row < jobs.size(); ++row) {
      const bool continues = row > 0 && (jobs[row].flags & Job::alternative) != 0;
      first_row_[row] = continues ? first_row_[row - 1] : row;
      marks_[row] = {.charged_row = no_job};
      marks_[first_row_[row]].has_several_rows = continues;
    }
    in_use_ = true;
  }

  bool are_one_job(JobIndex row, JobIndex other) const {
    return in_use_ && first_row_[row] == first_row_[other];
  }
  bool has_other_rows(JobIndex row) const {
    return in_use_ && marks_[first_row_[row]].has_several_rows;
  }
  bool has_started(JobIndex row) const { return in_use_ && marks_[first_row_[row]].started; }
  bool is_planned(JobIndex row) const { return in_use_ && marks_[first_row_[row]].planned; }
  // The row for which the job was charged, or no_job.
  JobIndex charged_row(JobIndex row) const {
    return in_use_ ? marks_[first_row_[row]].charged_row : no_job;
  }
  void note_started(JobIndex row) {
    if (in_use_) {
      marks_[first_row_[row]].started = true;
    }
  }
  void note_planned(JobIndex row) {
    if (in_use_) {
      marks_[first_row_[row]].planned = true;
    }
  }
  // Says whether this is the job's first charge.
  bool claim_charge(JobIndex row) {
    if (charged_row(row) != no_job) {
      return false;
    }
    if (in_use_) {
      marks_[first_row_[row]].charged_row = row;
    }
    return true;
  }

 private:
  struct Marks {
    bool has_several_rows;
    bool started;
    bool planned;
    JobIndex charged_row;
  };

  bool in_use_ = false;
  Buffer<JobIndex> first_row_;
  Buffer<Marks> marks_;  // by first row
};

}  // namespace runorder
