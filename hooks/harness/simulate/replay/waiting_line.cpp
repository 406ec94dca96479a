#include "hooks/harness/simulate/replay/waiting_line.h"

#include <algorithm>
#include <utility>

namespace runorder::harness::simulate {

WaitingLine::WaitingLine(const Trace& trace, JobTable& table, std::optional<Reach> reach)
    : trace_(trace),
      table_(table),
      reach_(reach),
      next_twin_(trace.jobs.size(), none),
      stands_for_(trace.jobs.size(), 1),
      held_cpus_(trace.names.size()) {}

WaitingLine::Likeness WaitingLine::likeness_of(JobIndex job) const {
  const TraceJob& it = trace_.jobs[job];
  return {it.user,  it.walltime, it.ncpus,   it.mem_kb, it.ngpus,
          it.queue, it.group,    it.account, it.share};
}

void WaitingLine::add(JobIndex job) {
  ++size_;
  ++by_width_[trace_.jobs[job].ncpus];
  if (!reach_) {
    table_.add(job);
    return;
  }
  Twins& twins = twins_[likeness_of(job)];
  if (twins.first_hidden == none) {
    table_.add(job);
    twins.first_hidden = job;
    partly_hidden_.push_back(&twins);
  } else {
    table_.replace(twins.newest, job);
    stands_for_[job] += std::exchange(stands_for_[twins.newest], 1);
  }
  (twins.oldest == none ? twins.oldest : next_twin_[twins.newest]) = job;
  twins.newest = job;
}

void WaitingLine::remove(JobIndex job) {
  --size_;
  held_cpus_[trace_.jobs[job].user] += trace_.jobs[job].ncpus;
  const auto width = by_width_.find(trace_.jobs[job].ncpus);
  if (--width->second == 0) by_width_.erase(width);
  if (!reach_) return;
  const auto entry = twins_.find(likeness_of(job));
  Twins& twins = entry->second;
  --twins.shown;
  twins.oldest = next_twin_[twins.oldest];
  if (twins.oldest == none) twins_.erase(entry);
}

void WaitingLine::release(JobIndex job) {
  held_cpus_[trace_.jobs[job].user] -= trace_.jobs[job].ncpus;
}

void WaitingLine::show(Twins& twins, std::int64_t count) {
  for (; twins.shown < count && twins.first_hidden != none; ++twins.shown) {
    if (twins.first_hidden != twins.newest) {
      table_.add(twins.first_hidden);
      --stands_for_[twins.newest];
    }
    twins.first_hidden = next_twin_[twins.first_hidden];
  }
}

void WaitingLine::show_reachable(Time now) {
  constexpr std::int64_t usual_starts = 4;
  if (!reach_) return;
  std::erase_if(partly_hidden_, [&](Twins* twins) {
    const TraceJob& oldest = trace_.jobs[twins->oldest];
    // Those that may be planned, one that meets the others' fate, and those that may be promoted.
    twins->margin = reach_->backfill_depth + 1;
    if (now - oldest.submit >= reach_->overdue_after) {
      const std::int64_t held = oldest.user == no_name ? 0 : held_cpus_[oldest.user];
      const std::int64_t room = trace_.ncpus * reach_->overdue_percent / 100 - held;
      twins->margin += std::max<std::int64_t>(room, 0) / oldest.ncpus + 1;
    }
    show(*twins, twins->margin + usual_starts);
    return twins->first_hidden == none;
  });
}

bool WaitingLine::show_more_if_outrun(std::span<const JobIndex> started) {
  constexpr std::int64_t growth = 4;
  if (partly_hidden_.empty()) return false;
  for (Twins* twins : partly_hidden_) twins->started = 0;
  for (const JobIndex job : started) ++twins_.at(likeness_of(job)).started;
  bool was_outrun = false;
  std::erase_if(partly_hidden_, [&](Twins* twins) {
    if (twins->shown < twins->margin + twins->started) {
      was_outrun = true;
      show(*twins, twins->margin + growth * twins->started);
    }
    return twins->first_hidden == none;
  });
  return was_outrun;
}

void WaitingLine::show_all() {
  for (Twins* twins : partly_hidden_) show(*twins, INT64_MAX);
  partly_hidden_.clear();
}

}  // namespace runorder::harness::simulate
