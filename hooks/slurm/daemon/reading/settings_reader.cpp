#include "hooks/slurm/daemon/reading/settings_reader.h"

#include <algorithm>
#include <unordered_map>

#include "hooks/slurm/daemon/slurm_tools.h"

namespace runorder::slurm {
namespace {

bool tiers_differ_in_a_pool(const QueueImage& image) {
  std::unordered_map<std::uint32_t, std::int32_t> tiers;
  return std::ranges::any_of(image.queues, [&](const runorder_queue& queue) {
    return tiers.try_emplace(queue.pool, queue.priority).first->second != queue.priority;
  });
}

std::vector<std::string> threshold_owners() {
  std::vector<std::string> owners;
  const auto is_set = [](std::uint32_t value) { return value != 0 && value < NO_VAL; };
  const AccountingReadLock lock;
  for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const slurmdb_qos_rec_t& qos) {
    if (is_set(qos.min_prio_thresh)) owners.push_back(std::string("qos ") + qos.name);
  });
  for_each<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list, [&](const slurmdb_assoc_rec_t& assoc) {
    const slurmdb_assoc_rec_t* parent = assoc.usage ? assoc.usage->parent_assoc_ptr : nullptr;
    const bool inherited = parent != nullptr && parent->min_prio_thresh == assoc.min_prio_thresh;
    if (!is_set(assoc.min_prio_thresh) || inherited) return;
    const std::string account(view_of(assoc.acct));
    owners.push_back(assoc.user == nullptr
                         ? "account " + account
                         : std::string("user ") + assoc.user + " account=" + account);
  });
  return owners;
}

}  // namespace

SlurmSettings read_settings(const QueueImage& image) {
  return {.scheduler_type = std::string(view_of(slurm_conf.schedtype)),
          .scheduler_parameters = std::string(view_of(slurm_conf.sched_params)),
          .min_job_age = slurm_conf.min_job_age,
          .preempts = (slurm_conf.preempt_mode & ~PREEMPT_MODE_GANG) != PREEMPT_MODE_OFF,
          .tiers_differ = tiers_differ_in_a_pool(image),
          .threshold_owners = threshold_owners()};
}

}  // namespace runorder::slurm
