#include "hooks/slurm/daemon/queue_reader.h"

#include <algorithm>
#include <array>
#include <boost/container_hash/hash.hpp>
#include <unordered_map>
#include <utility>

#include "hooks/slurm/daemon/job_changes.h"
#include "hooks/slurm/daemon/obstacles.h"
#include "hooks/slurm/daemon/partitions.h"
#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/model/bands.h"
#include "hooks/slurm/model/hold_note.h"
#include "hooks/slurm/model/plan.h"

namespace runorder::slurm {
namespace {

// The walk is bound by cache misses: a record is a kilobyte, and points at several more blocks.
constexpr std::size_t records_ahead = 8;
constexpr std::size_t blocks_ahead = 4;

[[gnu::always_inline]] inline void prefetch_record(const job_record_t& job) {
  prefetch(&job.array_job_id, &job.assoc_ptr, &job.details, &job.group_id, &job.het_job_list,
           &job.job_state, &job.license_list, &job.part_ptr_list, &job.part_ptr, &job.priority,
           &job.qos_ptr, &job.resv_name, &job.state_reason, &job.system_comment, &job.time_limit,
           &job.tres_req_cnt, &job.user_id);
}

[[gnu::always_inline]] inline void prefetch_blocks(const job_record_t& job) {
  const JobDetails* details = job.details;
  if (!IS_JOB_PENDING((&job)) || details == nullptr) return;
  prefetch(&details->begin_time, &details->dependency, &details->min_cpus, &details->nice,
           &details->req_node_bitmap, &details->submit_time, &details->whole_node,
           job.tres_req_cnt);
  if (job.assoc_ptr == nullptr) prefetch(job.account);
  if (job.system_comment != nullptr) prefetch(job.system_comment, job.system_comment + 63);
}

std::uint64_t layout_of(const job_record_t& job, std::uint32_t array_id) {
  // A job far back counts as a kind of its own, which spares reading the rest of its details.
  constexpr std::uint32_t most_released_together = 500;
  if (is_far_back(job.priority, most_released_together)) return array_id;
  const JobDetails& details = *job.details;
  const bool is_choosy = details.features != nullptr || details.req_nodes != nullptr ||
                         details.exc_nodes != nullptr || details.contiguous != 0 ||
                         details.pn_min_tmp_disk != 0 || job.gres_list_req != nullptr ||
                         job.het_job_id != 0;
  return boost::hash_value(std::tuple(is_choosy ? array_id : 0, details.min_nodes,
                                      details.max_nodes, details.pn_min_cpus, details.cpus_per_task,
                                      details.whole_node));
}

std::int32_t array_room_of(const job_record_t& job) {
  const job_record_t* array = job.array_recs != nullptr ? &job : find_job_record(job.array_job_id);
  if (array == nullptr || array->array_recs == nullptr) return -1;
  const job_array_struct_t& tasks = *array->array_recs;
  if (tasks.max_run_tasks == 0) return -1;
  return static_cast<std::int32_t>(tasks.max_run_tasks -
                                   std::min(tasks.tot_run_tasks, tasks.max_run_tasks));
}

class QueueReader {
 public:
  QueueReader(host::Instance& instance, const runorder_rules& rules, std::int64_t ended_since,
              QueueImage& image)
      : instance_(instance),
        image_(image),
        ended_since_(ended_since),
        is_strict_(rules.strict_ordering == 1),
        partitions_(instance, image),
        obstacles_(image.now, rules.may_hold_back != 0) {}

  void read(job_record_t& job) {
    if (is_waiting(job)) {
      const bool follows_a_leader = job.het_job_id != 0 && job.het_job_id != job.job_id;
      if (!follows_a_leader && job.tres_req_cnt != nullptr) read_waiting(job);
      return;
    }
    read_run(job);
    if (read_hold_note(view_of(job.system_comment))) image_.stale_notes.push_back(job.job_id);
  }

 private:
  Owner owner_of(const job_record_t& job) {
    if (job.assoc_ptr != nullptr && (accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS) != 0) {
      auto& [assoc_id, account] = accounts_[job.assoc_id % accounts_.size()];
      if (assoc_id != job.assoc_id || account == 0) {
        assoc_id = job.assoc_id;
        account = account_of(job);
      }
      return {job.user_id, job.group_id, account, true};
    }
    const bool vouched = job.assoc_ptr != nullptr && job.assoc_ptr->user != nullptr &&
                         view_of(job.assoc_ptr->acct) == view_of(job.account);
    return {job.user_id, job.group_id, account_of(job), vouched};
  }

  // Without slurmdbd an account is any text that a user likes, and must not fail the pass.
  runorder_name account_of(const job_record_t& job) {
    try {
      return instance_.register_name(view_of(job.account));
    } catch (const host::Error&) {
      return 0;
    }
  }

  void read_waiting(job_record_t& job) {
    const JobDetails& details = *job.details;
    WaitingJob waiting{
        .id = job.job_id,
        .array_id = job.array_job_id != 0 ? job.array_job_id : job.job_id,
        .first_request = static_cast<std::uint32_t>(image_.requests.size()),
        .qos_priority = job.qos_ptr != nullptr ? job.qos_ptr->priority : 0,
        .owner = owner_of(job),
        .nice = static_cast<std::int32_t>(details.nice - NICE_OFFSET),
        .submit_time = details.submit_time,
        .own_begin = details.begin_time,
        .address = &job,
        .restart_count = job.restart_cnt,
        .held = job.priority == 0,
        .priority_is_set = job.direct_set_prio != 0,
    };
    if (is_strict_) waiting.layout = layout_of(job, waiting.array_id);
    if (job.array_job_id != 0) waiting.array_room = array_room_of(job);
    if (job.array_recs != nullptr && job.array_task_id == NO_VAL) {
      waiting.task_count = std::max(1U, job.array_recs->task_cnt);
    }
    if (const std::optional<HoldNote> note = read_hold_note(view_of(job.system_comment))) {
      waiting.hold_why = hash_of_hold(note->why);
      if (note->holds(details.begin_time)) {
        waiting.hold_lapses = note->lapses;
        waiting.own_begin = note->own_begin;
      }
    }

    for_each_partition_of(job, [&](const part_record_t& record) {
      const Partitions::Partition* partition = partitions_.find(&record);
      if (partition == nullptr) return;
      Request request{.resources = partitions_.requested(job, *partition)};
      request.priority =
          waiting.priority_is_set ? job.priority : partition_priority(job, waiting.request_count);
      if (!waiting.held)
        request.obstacle = obstacles_.find(job, waiting, *partition, request.resources);
      image_.requests.push_back(request);
      ++waiting.request_count;
    });
    if (waiting.request_count == 0) return;
    if (job.het_job_list != nullptr) add_other_components(job, waiting);
    image_.waiting.push_back(waiting);
  }

  // The components of a heterogeneous job start together, so they are ranked as one.
  void add_other_components(const job_record_t& leader, WaitingJob& waiting) {
    for_each<job_record_t>(leader.het_job_list, [&](job_record_t& component) {
      const Partitions::Partition* partition = partitions_.find(component.part_ptr);
      if (&component == &leader || partition == nullptr || !is_waiting(component) ||
          component.tres_req_cnt == nullptr) {
        return;
      }
      waiting.held = waiting.held || component.priority == 0;
      const Resources part = partitions_.requested(component, *partition);
      const Obstacle obstacle = obstacles_.find(component, waiting, *partition, part);
      for (Request& request : std::span(image_.requests).subspan(waiting.first_request)) {
        Resources& whole = request.resources;
        if (request.obstacle == Obstacle::none) request.obstacle = obstacle;
        whole.billing += part.billing;
        if (image_.queues[whole.queue].pool != image_.queues[part.queue].pool) continue;
        whole.ncpus += part.ncpus;
        whole.mem_kb += part.mem_kb;
        whole.ngpus += part.ngpus;
      }
    });
  }

  void read_run(const job_record_t& job) {
    const bool is_running = IS_JOB_RUNNING((&job));
    const std::int64_t end_time = IS_JOB_SUSPENDED((&job)) ? job.suspend_time : job.end_time;
    if (!is_running && end_time < ended_since_) return;
    // A job that was cancelled while it waited has times but no nodes.
    if (job.start_time == 0 || job.tres_alloc_cnt == nullptr || view_of(job.nodes).empty()) return;
    const Partitions::Partition* partition = partitions_.find(job.part_ptr);
    if (partition == nullptr) return;

    Run run{job.job_id, owner_of(job), partitions_.allocated(job, *partition), job.start_time};
    if (IS_JOB_SUSPENDED((&job))) {
      // After an earlier suspension, Slurm no longer knows when this stretch began.
      if (job.tot_sus_time != 0) return;
    } else if (job.suspend_time != 0) {
      run.start_time = job.suspend_time;  // when it was resumed
      if (!is_running && job.end_time <= job.suspend_time) return;
      std::int64_t& walltime = run.resources.walltime_seconds;
      if (walltime != 0) walltime = std::max<std::int64_t>(1, walltime - job.pre_sus_time);
    }
    if (is_running) {
      partitions_.allow_for_unusable_nodes(job, run.resources);
    } else {
      run.end_time =
          std::clamp<std::int64_t>(end_time, std::min(run.start_time, image_.now), image_.now);
    }
    image_.runs.push_back(run);
  }

  host::Instance& instance_;
  QueueImage& image_;
  std::int64_t ended_since_;
  bool is_strict_;
  std::array<std::pair<std::uint32_t, runorder_name>, 1024> accounts_{};  // by association
  Partitions partitions_;
  ObstacleFinder obstacles_;
};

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

void read_queue(host::Instance& instance, const runorder_rules& rules, std::int64_t ended_since,
                QueueImage& image) {
  image.waiting.clear();
  image.requests.clear();
  image.runs.clear();
  image.stale_notes.clear();

  // Each job is read some steps after the list has given it.
  QueueReader reader(instance, rules, ended_since, image);
  std::array<job_record_t*, records_ahead> coming{};
  std::size_t step = 0;
  const auto advance = [&](job_record_t* next) {
    if (next != nullptr) prefetch_record(*next);
    if (const job_record_t* near = coming[(step + blocks_ahead) % records_ahead])
      prefetch_blocks(*near);
    if (job_record_t* due = std::exchange(coming[step++ % records_ahead], next)) reader.read(*due);
  };
  for_each<job_record_t>(job_list, [&](job_record_t& job) { advance(&job); });
  for (std::size_t left = 0; left < records_ahead; ++left) advance(nullptr);
}

SlurmSettings read_settings(const QueueImage& image) {
  return {.scheduler_type = std::string(view_of(slurm_conf.schedtype)),
          .scheduler_parameters = std::string(view_of(slurm_conf.sched_params)),
          .min_job_age = slurm_conf.min_job_age,
          .preempts = (slurm_conf.preempt_mode & ~PREEMPT_MODE_GANG) != PREEMPT_MODE_OFF,
          .tiers_differ = tiers_differ_in_a_pool(image),
          .threshold_owners = threshold_owners()};
}

}  // namespace runorder::slurm
