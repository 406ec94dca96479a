#include "hooks/slurm/daemon/sprio.h"

#include <optional>

#include "hooks/slurm/daemon/job_changes.h"
#include "hooks/slurm/daemon/slurm_tools.h"

namespace runorder::slurm {
namespace {

bool may_see(uid_t uid, const job_record_t& job) {
  if (job.user_id == uid) return true;
  return slurm_mcs_get_privatedata() != 0 ? mcs_g_check_mcs_label(uid, job.mcs_label, false) == 0
                                          : coordinates_account_of(uid, job);
}

}  // namespace

SlurmList* list_priorities(const void* request, uid_t uid) {
  std::optional<ControllerLock> lock;
  if (!slurm_locks_for_sprio) lock.emplace(READ_LOCK);
  const bool sees_all =
      (slurm_conf.private_data & PRIVATE_DATA_JOBS) == 0 || validate_operator(uid);

  SlurmList* lines = new_sprio_list();
  for_each<job_record_t>(job_list, [&](const job_record_t& job) {
    if (!is_waiting(job) || job.priority == 0 || !(sees_all || may_see(uid, job))) return;
    std::size_t index = 0;
    for_each_partition_of(job, [&](const part_record_t& partition) {
      const std::uint32_t priority = partition_priority(job, index++);
      if (!sprio_asks_for(request, job, partition)) return;
      add_sprio_line(lines, job, partition,
                     priority == 0 || job.direct_set_prio != 0 ? job.priority : priority);
    });
  });
  return lines;
}

}  // namespace runorder::slurm
