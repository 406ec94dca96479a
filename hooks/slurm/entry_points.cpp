// What Slurm calls. A release ignores the entry points that it does not know.

#include <mutex>
#include <utility>

#include "hooks/slurm/daemon/accounting.h"
#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/daemon/sprio.h"
#include "hooks/slurm/daemon/worker.h"
#include "hooks/slurm/model/bands.h"

namespace {

using namespace runorder::slurm;

// Neither has a destructor: slurmctld may exit while our thread waits for one of its locks.
Accounting accounting;
Worker* worker = nullptr;  // null if the library cannot be used; jobs then run in order of arrival
std::mutex worker_mutex;

void start_worker() {
  // Slurm 22.05 loads the plugin anew if a late request needs it while slurmctld shuts down.
  if (!running_in_slurmctld() || slurmctld_config.shutdown_time != 0) return;
  const std::lock_guard lock(worker_mutex);
  if (worker != nullptr) return;
  guarded("start, so jobs run first come, first served", [] { worker = new Worker; });
}

void await_first_pass() {
  if (worker != nullptr) worker->await_first_pass();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

extern const char plugin_name[] = "runorder priority plugin";
extern const char plugin_type[] = "priority/runorder";
extern const std::uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init() {
  bool loaded = false;
  guarded("load Slurm's accounting", [&] { loaded = accounting.load(); });
  if (!loaded) return SLURM_ERROR;
  if (!slurm_starts_thread) {
    start_worker();
    await_first_pass();
  }
  return SLURM_SUCCESS;
}

void priority_p_thread_start() {
  accounting.start_thread();
  start_worker();
}

std::uint32_t priority_p_recover(std::uint32_t /*priority_boost*/) {
  await_first_pass();
  return 0;
}

RUNORDER_FINI_RESULT fini() {
  std::unique_lock lock(worker_mutex);
  const Worker* leaving = std::exchange(worker, nullptr);
  lock.unlock();
  delete leaving;
  accounting.unload();
  return static_cast<RUNORDER_FINI_RESULT>(SLURM_SUCCESS);
}

std::uint32_t priority_p_set(std::uint32_t /*last_priority*/, job_record_t* job) {
  std::uint32_t priority = high_band.bottom;
  guarded("admit a job", [&] {
    const std::lock_guard lock(worker_mutex);
    priority = worker != nullptr ? worker->admission().admit(*job)
                                 : priority_until_ranked(*job, high_band.bottom);
  });
  return priority;
}

// Without assoc_clear it is only a debug flag or the like that has changed.
void priority_p_reconfig(bool assoc_clear) {
  accounting.reconfigure(assoc_clear);
  if (!assoc_clear) return;
  {
    const std::lock_guard lock(worker_mutex);
    if (worker != nullptr) return worker->request_reload();
  }
  start_worker();
}

void priority_p_job_end(job_record_t* job) { accounting.end_job(job); }

void priority_p_set_assoc_usage(slurmdb_assoc_rec_t* assoc) { accounting.set_assoc_usage(assoc); }

double priority_p_calc_fs_factor(long double usage, long double shares) {
  return accounting.fair_share_factor(usage, shares);
}

SlurmList* priority_p_get_priority_factors_list(RUNORDER_SPRIO_PARAMETERS) {
  SlurmList* lines = nullptr;
  guarded("list priorities", [&] { lines = list_priorities(RUNORDER_SPRIO_REQUEST, uid); });
  return lines;
}

}  // extern "C"
#pragma GCC visibility pop
