#include "hooks/slurm/daemon/reading/queue_reader.h"

#include <utility>

#include "hooks/slurm/daemon/job_changes.h"
#include "hooks/slurm/daemon/prefetch.h"
#include "hooks/slurm/daemon/reading/job_reader.h"
#include "hooks/slurm/daemon/slurm_tools.h"

namespace runorder::slurm {
namespace {

job_record_t* record_of(const Roster::Entry& entry) {
  return static_cast<job_record_t*>(const_cast<void*>(entry.address));
}

[[gnu::always_inline]] inline void prefetch_record(const Roster::Entry& entry) {
  const job_record_t* job = record_of(entry);
  prefetch(&job->details, &job->direct_set_prio, &job->job_id, &job->job_state, &job->part_ptr_list,
           &job->priority, &job->restart_cnt, &job->state_reason);
  if (entry.place != Roster::nowhere) return;
  prefetch(&job->array_job_id, &job->assoc_ptr, &job->group_id, &job->het_job_list,
           &job->license_list, &job->part_ptr, &job->qos_ptr, &job->resv_name, &job->system_comment,
           &job->time_limit, &job->tres_req_cnt, &job->user_id);
}

[[gnu::always_inline]] inline void prefetch_blocks(const Roster::Entry& entry) {
  const job_record_t* job = record_of(entry);
  if (job == nullptr || !is_waiting(*job)) return;
  const JobDetails* details = job->details;
  prefetch(&details->begin_time, &details->dependency);
  if (entry.place != Roster::nowhere || job->tres_req_cnt == nullptr) return;
  prefetch(&details->min_cpus, &details->nice, &details->req_node_bitmap, &details->submit_time,
           &details->whole_node, job->tres_req_cnt, job->tres_req_cnt + slurmctld_tres_cnt - 1);
  if (!enforces_associations()) prefetch(job->account);
  if (job->licenses != nullptr) prefetch(job->licenses);
  if (job->system_comment != nullptr) prefetch(job->system_comment, job->system_comment + 64);
}

// A hash of what, outside its record, goes into the description of a job.
std::uint64_t surroundings_now(const runorder_rules& rules) {
  std::uint64_t hash =
      kind_of({static_cast<std::uint32_t>(rules.strict_ordering), rules.has_reserve,
               rules.may_hold_back, static_cast<std::uint32_t>(slurmctld_tres_cnt)});
  // The time alone would hide a second change within its second.
  for_each<part_record_t>(part_list, [&](const part_record_t& partition) {
    hash = kind_of({hash, static_cast<std::uint64_t>(last_part_update),
                    reinterpret_cast<std::uintptr_t>(&partition), partition.priority_tier,
                    partition.default_time, partition.max_time, partition.max_nodes,
                    partition.max_share, partition.total_nodes, partition.total_cpus});
  });
  const AccountingReadLock lock;
  for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const slurmdb_qos_rec_t& qos) {
    hash = kind_of({hash, qos.id, qos.priority, qos.flags, std::hash<double>{}(qos.usage_factor)});
  });
  return hash;
}

}  // namespace

void QueueReader::read(const LookSettings& settings, QueueImage& image) {
  const bool remembers = std::exchange(remembers_, false);
  const std::int64_t now = image.now;
  std::swap(image, earlier_);
  image.now = now;
  const std::uint64_t surroundings = surroundings_now(settings.rules);
  const bool is_as_before = std::exchange(surroundings_, surroundings) == surroundings;
  if (!remembers || !is_as_before) roster_.forget_places();
  for (const std::uint32_t id : settings.changed_jobs) roster_.forget_place(id);
  // For what Slurm changes unannounced, such as a time limit that follows an association's.
  roster_.forget_next_slice();

  // The function's address would be needed at loading, and sshare does not have it.
  roster_.add_newcomers([](std::uint32_t id) { return find_job_record(id); });
  if (read_roster(settings, image)) return;
  std::vector<Roster::Entry> all;
  for_each<job_record_t>(job_list, [&](const job_record_t& job) {
    if (job.job_id != NO_VAL) all.push_back({.id = job.job_id, .address = &job});
  });
  roster_.replace(std::move(all));
  read_roster(settings, image);
}

void QueueReader::remember(const Plan& plan, QueueImage& image) {
  apply_to_image(plan, image);
  for (Roster::Entry& entry : roster_.entries()) {
    if (entry.place == Roster::nowhere) continue;
    if (!plan.is_far_back[entry.place] || image.waiting[entry.place].is_heterogeneous) {
      entry.place = Roster::nowhere;
    }
  }
  remembers_ = true;
}

// False if the roster has missed some job.
bool QueueReader::read_roster(const LookSettings& settings, QueueImage& image) {
  JobReader reader(settings, image);
  const auto find = [](Roster::Entry& entry) {
    const void* address = find_job_record(entry.id);
    if (std::exchange(entry.address, address) != address) entry.place = Roster::nowhere;
    prefetch_blocks(entry);
  };
  const auto read = [&](Roster::Entry& entry) {
    job_record_t* job = record_of(entry);
    if (job == nullptr) return;
    const auto place = static_cast<std::uint32_t>(image.waiting.size());
    if (entry.place == Roster::nowhere ||
        !reader.recall(*job, earlier_, earlier_.waiting[entry.place])) {
      reader.read(*job);
    }
    // An array's own record, which changes with each start, comes at the end and gets no place.
    entry.place = image.waiting.size() > place ? place : Roster::nowhere;
  };
  in_stages(
      roster_.entries(), [](const Roster::Entry& entry) { prefetch_record(entry); }, find, read);
  reader.finish();
  roster_.drop_gone();
  return std::cmp_equal(roster_.entries().size(), list_count(job_list));
}

}  // namespace runorder::slurm
