#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

#include "hooks/slurm/daemon/admission.h"
#include "hooks/slurm/daemon/ranker.h"
#include "hooks/slurm/daemon/site_rules.h"
#include "hooks/slurm/model/pacer.h"

namespace runorder::slurm {

// The plugin's thread. Slurm has no hook before it schedules, so this watches for changes and keeps
// the priorities current.
class Worker {
 public:
  // Takes none of slurmctld's locks. Throws if the library cannot be used.
  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  // Saves usage and lets go of every job. No lock may be held.
  ~Worker();

  // So that nothing starts on priorities from before a restart. It gives up after a while, as the
  // caller may hold locks that the pass needs.
  void await_first_pass();
  void request_reload();
  Admission& admission() { return admission_; }

 private:
  using Clock = std::chrono::steady_clock;
  using Counters = std::array<std::int64_t, 6>;

  void work();
  bool sleep_until_due();
  void pass();
  void save();
  void leave();
  Counters event_counters() const;
  Pacer::News news() const;

  SiteRules rules_;
  Admission admission_;
  Ranker ranker_{rules_, admission_};
  Pacer pacer_;
  Counters events_seen_{};
  std::uint32_t scheduler_runs_seen_ = 0;
  Clock::time_point last_pass_;
  Clock::time_point last_save_;
  std::int64_t next_pass_ = 0;
  bool has_unsaved_end_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool stops_ = false;
  bool reloads_ = false;
  bool has_passed_ = false;
  std::thread thread_;
};

}  // namespace runorder::slurm
