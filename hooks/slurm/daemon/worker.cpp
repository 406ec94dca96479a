#include "hooks/slurm/daemon/worker.h"

#include <pthread.h>

#include <utility>

#include "hooks/slurm/daemon/job_changes.h"
#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/model/file_names.h"

namespace runorder::slurm {
namespace {

using std::chrono::seconds;

constexpr seconds first_pass_wait{3};
constexpr seconds save_after_an_end{2};
constexpr seconds save_anyway{60};

// One of slurmctld's counters, read without its locks: a stale value only delays a pass.
template <typename Number>
Number peek(const Number& counter) {
  return __atomic_load_n(&counter, __ATOMIC_RELAXED);
}

std::uint32_t scheduler_runs() {
  return peek(slurmctld_diag_stats.schedule_cycle_counter) +
         peek(slurmctld_diag_stats.bf_cycle_counter);
}

// Unlike the clock, it leaves out the wait for locks and for a busy machine.
std::chrono::nanoseconds thread_cpu_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

std::string config_path() {
  std::string name = rules_file;
  return take_text(get_extra_conf_path(name.data()));
}

}  // namespace

Worker::Worker() : rules_(config_path(), slurm_conf.state_save_location) {
  admission_.set_rules(rules_.instance().get_rules(time(nullptr)), pacer_.hold_seconds(),
                       pacer_.notice_seconds());
  thread_ = std::thread([this] { work(); });
}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    stops_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Worker::await_first_pass() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, first_pass_wait, [this] { return has_passed_; });
}

void Worker::request_reload() {
  const std::lock_guard lock(mutex_);
  reloads_ = true;
}

void Worker::work() {
  pthread_setname_np(pthread_self(), "runorder");
  do {
    if (!guarded("rank the jobs", [this] { pass(); })) pacer_.record_failure();
    last_pass_ = Clock::now();
    {
      const std::lock_guard lock(mutex_);
      has_passed_ = true;
    }
    changed_.notify_all();
  } while (sleep_until_due());
  leave();
}

bool Worker::sleep_until_due() {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, Pacer::shortest_pause, [this] { return stops_; })) {
    const bool reloads = std::exchange(reloads_, false);
    lock.unlock();
    if (reloads) guarded("reload the rules", [this] { ranker_.reload(); });
    // Only a save shows whether a new state_file can be written.
    if (reloads ||
        Clock::now() - last_save_ >= (has_unsaved_end_ ? save_after_an_end : save_anyway)) {
      save();
    }
    if (reloads || pacer_.is_due(Clock::now() - last_pass_, news())) return true;
    lock.lock();
  }
  return false;
}

void Worker::save() {
  // The library logs a failure itself, and keeps the usage for the next try.
  const host::Instance& instance = rules_.instance();
  instance.api().save(instance.handle());
  has_unsaved_end_ = false;
  last_save_ = Clock::now();
}

Worker::Counters Worker::event_counters() const {
  const diag_stats_t& stats = slurmctld_diag_stats;
  return {admission_.admitted_count(),
          peek(stats.jobs_started),
          std::int64_t{peek(stats.jobs_completed)} + peek(stats.jobs_canceled) +
              peek(stats.jobs_failed),
          peek(last_node_update),
          peek(last_part_update),
          peek(last_resv_update)};
}

Pacer::News Worker::news() const {
  if (event_counters() != events_seen_ || time(nullptr) >= next_pass_) return Pacer::News::certain;
  // Slurm's times are whole seconds, so a change may hide in the second of the last look.
  const bool touched = std::max({peek(last_job_update), peek(last_node_update),
                                 peek(last_part_update)}) >= ranker_.looked_at();
  return touched || scheduler_runs() != scheduler_runs_seen_ ? Pacer::News::possible
                                                             : Pacer::News::none;
}

void Worker::pass() {
  next_pass_ = 0;  // should this one fail
  const Counters events = event_counters();
  const bool had_events = std::exchange(events_seen_, events) != events;
  scheduler_runs_seen_ = scheduler_runs();
  const std::chrono::nanoseconds used_before = thread_cpu_time();
  const Ranker::Outcome outcome = ranker_.pass(pacer_);
  pacer_.record_pass(thread_cpu_time() - used_before, had_events || outcome.was_fruitful);
  has_unsaved_end_ = has_unsaved_end_ || outcome.saw_a_run_end;
  next_pass_ = outcome.next_pass;
}

// The next priority plugin may not be this one, so no trace of our holds is left in Slurm's state.
void Worker::leave() {
  guarded("charge usage", [this] { ranker_.charge(); });
  save();
  guarded("let go of the jobs", [this] {
    bool changed = false;
    {
      const ControllerLock lock(WRITE_LOCK);
      admission_.set_rules({.strict_ordering = RUNORDER_UNSET}, 0, 0);
      for_each<job_record_t>(job_list, [&](job_record_t& job) { changed |= let_go(job); });
    }
    // A backup that steps down must not write over what the primary is about to read.
    if (changed && !slurmctld_config.resume_backup) schedule_job_save();
  });
}

}  // namespace runorder::slurm
