#include "hooks/harness/simulate/replay/replay.h"

#include <algorithm>
#include <deque>
#include <queue>
#include <stdexcept>

#include "hooks/harness/simulate/replay/job_table.h"
#include "hooks/harness/simulate/replay/share_targets.h"
#include "hooks/harness/simulate/replay/waiting_line.h"

namespace runorder::harness::simulate {
namespace {

// On an empty machine with nothing to come, every day of the calendar gets its chance.
constexpr Seconds patience = 366 * day;
constexpr Time latest_epoch = 253'402'300'799;  // the library's last second, in the year 9999

// No schedule is shorter.
Seconds least_length(const Trace& trace) {
  double cpu_seconds = 0;
  Time last_end = 0;
  for (const TraceJob& job : trace.jobs) {
    cpu_seconds += job.cpu_seconds();
    last_end = std::max(last_end, job.submit + job.run);
  }
  return std::max(last_end - trace.jobs.front().submit,
                  static_cast<Seconds>(cpu_seconds / static_cast<double>(trace.ncpus)));
}

// Asking costs time for each share, so with many shares it is done less often.
Seconds time_between_targets(const Trace& trace, const Grouping& shares) {
  const std::size_t times =
      std::clamp<std::size_t>(20 * trace.jobs.size() / shares.names.size(), 100, 2000);
  return least_length(trace) / static_cast<Seconds>(times);
}

CpuUse idle_cause(std::uint8_t reason) {
  switch (reason) {
    case RUNORDER_REASON_RESERVE:
      return reserve;
    case RUNORDER_REASON_STRICT_ORDER:
    case RUNORDER_REASON_DELAYS_TOP_JOB:
      return strict_ordering;
    default:
      return other_rules;
  }
}

class Simulator {
 public:
  Simulator(const Trace& trace, host::Instance& instance, const Settings& settings,
            const Grouping& shares, const ReplayOptions& options);

  Replay run();

 private:
  struct Ending {
    Time time;
    JobIndex job;
    auto operator<=>(const Ending&) const = default;
  };
  struct OverdueWatch {
    Seconds longest_wait = 0;
    JobIndex next = 0;  // earlier jobs have started or are overdue
  };

  Time next_arrival_or_end() const;
  Time next_wake();
  void advance_to(Time time);
  void take_ends();
  void take_arrivals();
  void schedule();
  runorder_result run_cycle();
  runorder_result ask_library();
  void take_starts();
  void blame_rules_for_idle_cpus(const runorder_result& result);
  void count_waiting_as_never_started();
  void add_running(JobIndex job, std::int64_t ncpus);

  const Trace& trace_;
  host::Instance& instance_;
  const Settings& settings_;
  const Grouping& shares_;
  const ReplayOptions& options_;
  runorder_pool pool_;
  std::vector<runorder_queue> queues_;
  JobTable table_;
  WaitingLine waiting_;

  Time now_;
  JobIndex arrived_ = 0;
  std::int64_t free_cpus_;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> running_;
  std::deque<Ending> finished_;  // still in the table, for the library to charge
  std::vector<JobIndex> just_started_;
  std::vector<OverdueWatch> overdue_watches_;
  Time next_change_ = never;
  Time last_arrival_or_end_;

  Load load_;
  ShareTargets targets_;
  Seconds time_between_targets_;
  Time next_targets_;
  Replay replay_;
};

Simulator::Simulator(const Trace& trace, host::Instance& instance, const Settings& settings,
                     const Grouping& shares, const ReplayOptions& options)
    : trace_(trace),
      instance_(instance),
      settings_(settings),
      shares_(shares),
      options_(options),
      pool_{.ncpus = trace.ncpus, .mem_kb = RUNORDER_UNLIMITED, .ngpus = RUNORDER_UNLIMITED},
      table_(trace, instance),
      waiting_(trace, table_, options.leave_nothing_out ? std::nullopt : settings.reach),
      now_(trace.jobs.front().submit),
      free_cpus_(trace.ncpus),
      last_arrival_or_end_(now_),
      targets_(shares, settings.policy ? settings.policy->name : ""),
      time_between_targets_(time_between_targets(trace, shares)),
      next_targets_(settings.policy ? now_ : never),
      replay_{.starts = std::vector<Time>(trace.jobs.size(), never),
              .timeline = Timeline(now_, least_length(trace))} {
  for (const std::string& name : trace.queues) {
    const auto priority = options.queue_priorities.find(name);
    queues_.push_back(
        {.name = instance.register_name(name),
         .priority = priority == options.queue_priorities.end() ? 0 : priority->second,
         .backfill_depth = RUNORDER_UNSET});
  }
  for (const Seconds wait : settings.longest_waits) overdue_watches_.push_back({wait});
}

Replay Simulator::run() {
  Timeline until_last_event = replay_.timeline;
  for (Time next = now_; next != never;) {
    advance_to(next);
    take_ends();
    take_arrivals();
    schedule();
    next = next_arrival_or_end();
    const Time wake = next_wake();
    if (next != never) {
      next = std::min(next, wake);
      continue;
    }
    // Time spent waiting in vain for the last jobs is no part of the schedule.
    if (now_ == last_arrival_or_end_) until_last_event = replay_.timeline;
    if (wake <= last_arrival_or_end_ + patience) next = wake;
  }
  replay_.timeline = until_last_event;
  count_waiting_as_never_started();
  if (settings_.policy) replay_.due_cpu_seconds = targets_.due_cpu_seconds();
  return std::move(replay_);
}

Time Simulator::next_arrival_or_end() const {
  return std::min(arrived_ < trace_.jobs.size() ? trace_.jobs[arrived_].submit : never,
                  running_.empty() ? never : running_.top().time);
}

// When the rules may next allow what they forbid now.
Time Simulator::next_wake() {
  if (!waiting_.some_job_fits(options_.leave_nothing_out ? trace_.ncpus : free_cpus_)) return never;
  Time wake = next_change_;
  for (auto& [longest_wait, job] : overdue_watches_) {
    while (job < arrived_ &&
           (replay_.starts[job] != never || now_ - trace_.jobs[job].submit >= longest_wait)) {
      ++job;
    }
    if (job < arrived_) wake = std::min(wake, trace_.jobs[job].submit + longest_wait);
  }
  return wake;
}

void Simulator::advance_to(Time time) {
  if (trace_.origin + time > latest_epoch) {
    throw std::runtime_error(trace_.name +
                             ": the replay passes the year 9999; check its run times");
  }
  load_.cpus[busy] = static_cast<double>(trace_.ncpus - free_cpus_);
  load_.waiting_jobs = static_cast<double>(waiting_.size());
  load_.cpus.at(waiting_.size() == 0 ? no_jobs : jobs_too_wide) =
      static_cast<double>(trace_.ncpus) - load_.all_cpus();
  for (std::size_t share = 0; share < followed_shares; ++share) {
    load_.due.at(share) = targets_.target(share) * load_.cpus[busy];
  }
  replay_.timeline.extend(time, load_);
  targets_.add_busy(load_.cpus[busy] * static_cast<double>(time - now_));
  load_.cpus = {};
  now_ = time;
}

void Simulator::take_ends() {
  for (; !running_.empty() && running_.top().time == now_; running_.pop()) {
    const JobIndex job = running_.top().job;
    add_running(job, -trace_.jobs[job].ncpus);
    table_.finish(job, now_);
    waiting_.release(job);
    finished_.push_back(running_.top());
    last_arrival_or_end_ = now_;
  }
}

void Simulator::take_arrivals() {
  for (; arrived_ < trace_.jobs.size() && trace_.jobs[arrived_].submit == now_; ++arrived_) {
    waiting_.add(arrived_);
    last_arrival_or_end_ = now_;
  }
}

void Simulator::schedule() {
  if (!waiting_.some_job_fits(free_cpus_) && !options_.leave_nothing_out) return;
  const runorder_result result = run_cycle();
  next_change_ = result.next_change == RUNORDER_NEVER ? never : result.next_change - trace_.origin;
  take_starts();
  blame_rules_for_idle_cpus(result);
  if (now_ >= next_targets_) {
    targets_.ask(instance_, trace_.origin + now_);
    next_targets_ = now_ + time_between_targets_;
  }

  // The result names rows, so they move only now.
  for (const JobIndex job : just_started_) table_.start(job, now_);
  for (; !finished_.empty() && finished_.front().time < now_; finished_.pop_front()) {
    table_.remove(finished_.front().job);
  }
  if (options_.progress) options_.progress(arrived_ - waiting_.size());
}

// Where jobs can lack a row, a cycle may be repeated: a start counts only once its row says so.
runorder_result Simulator::run_cycle() {
  waiting_.show_reachable(now_);
  for (;;) {
    const runorder_result result = ask_library();
    just_started_.clear();
    for (const std::uint32_t row : std::span(result.started, result.started_count)) {
      just_started_.push_back(static_cast<JobIndex>(table_.rows()[row].id));
    }
    if (!waiting_.show_more_if_outrun(just_started_)) return result;
  }
}

runorder_result Simulator::ask_library() {
  const runorder_cycle cycle{.size = sizeof(runorder_cycle),
                             .pool_size = sizeof(runorder_pool),
                             .queue_size = sizeof(runorder_queue),
                             .job_size = sizeof(runorder_job),
                             .now = trace_.origin + now_,
                             .pools = &pool_,
                             .queues = queues_.data(),
                             .jobs = table_.rows().data(),
                             .pool_count = 1,
                             .queue_count = static_cast<std::uint32_t>(queues_.size()),
                             .job_count = static_cast<std::uint32_t>(table_.rows().size())};
  const auto before = std::chrono::steady_clock::now();
  const runorder_result result = instance_.run(cycle, RUNORDER_MODE_STARTS);
  replay_.library_time += std::chrono::steady_clock::now() - before;
  ++replay_.cycles;
  return result;
}

void Simulator::take_starts() {
  for (const JobIndex job : just_started_) {
    const TraceJob& source = trace_.jobs[job];
    replay_.starts[job] = now_;
    running_.push({now_ + source.run, job});
    add_running(job, source.ncpus);
    waiting_.remove(job);
  }
  if (free_cpus_ < 0) {
    throw std::runtime_error(
        "the configuration starts jobs on CPUs that are not free; to replay a trace, its "
        "\"resources\" must include \"ncpus\"");
  }
}

// A rule is blamed for the free CPUs that the jobs it holds back would fill.
void Simulator::blame_rules_for_idle_cpus(const runorder_result& result) {
  const std::span<const std::int32_t> widths = table_.waiting_widths();
  const auto rows = table_.rows().last(widths.size());
  const auto reasons = std::span(result.reasons, table_.rows().size()).last(widths.size());
  std::int64_t idle = free_cpus_;
  for (auto width = widths.begin(); waiting_.some_job_fits(idle); ++width) {
    width = std::find_if(width, widths.end(), [idle](std::int32_t ncpus) { return ncpus <= idle; });
    if (width == widths.end()) return;
    const auto row = static_cast<std::size_t>(width - widths.begin());
    if (reasons[row] == RUNORDER_REASON_STARTED) continue;
    const std::int64_t jobs = waiting_.stands_for(static_cast<JobIndex>(rows[row].id));
    const std::int64_t filled = std::min(jobs, idle / *width) * *width;
    load_.cpus.at(idle_cause(reasons[row])) += static_cast<double>(filled);
    idle -= filled;
  }
}

void Simulator::count_waiting_as_never_started() {
  const std::size_t waiting = waiting_.size();
  if (waiting == 0) return;
  waiting_.show_all();
  const runorder_result result = ask_library();
  for (const std::uint8_t reason : std::span(result.reasons, table_.rows().size()).last(waiting)) {
    ++replay_.never_started[instance_.api().reason_code(reason)];
  }
}

void Simulator::add_running(JobIndex job, std::int64_t ncpus) {
  free_cpus_ -= ncpus;
  if (const std::uint32_t share = shares_.of_job[job]; share < followed_shares) {
    load_.delivered.at(share) += static_cast<double>(ncpus);
  }
}

}  // namespace

Replay replay(const Trace& trace, host::Instance& instance, const Settings& settings,
              const Grouping& shares, const ReplayOptions& options) {
  return Simulator(trace, instance, settings, shares, options).run();
}

}  // namespace runorder::harness::simulate
