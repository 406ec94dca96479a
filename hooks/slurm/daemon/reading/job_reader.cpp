#include "hooks/slurm/daemon/reading/job_reader.h"

#include <algorithm>

#include "hooks/slurm/daemon/job_changes.h"
#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/model/hold_note.h"

namespace runorder::slurm {
namespace {

std::uint64_t layout_of(const job_record_t& job, std::uint32_t array_id) {
  const JobDetails& details = *job.details;
  const bool is_choosy = details.features != nullptr || details.req_nodes != nullptr ||
                         details.exc_nodes != nullptr || details.contiguous != 0 ||
                         details.pn_min_tmp_disk != 0 || job.gres_list_req != nullptr ||
                         job.het_job_id != 0;
  return kind_of({is_choosy ? array_id : 0, details.min_nodes, details.max_nodes,
                  details.pn_min_cpus, details.cpus_per_task, details.whole_node});
}

std::int32_t array_room_of(std::uint32_t array_id) {
  const job_record_t* array = find_job_record(array_id);
  if (array == nullptr || array->array_recs == nullptr) return -1;
  const job_array_struct_t& tasks = *array->array_recs;
  if (tasks.max_run_tasks == 0) return -1;
  return static_cast<std::int32_t>(tasks.max_run_tasks -
                                   std::min(tasks.tot_run_tasks, tasks.max_run_tasks));
}

std::uint32_t priority_in(const job_record_t& job, std::size_t partition) {
  return job.direct_set_prio != 0 ? job.priority : partition_priority(job, partition);
}

}  // namespace

JobReader::JobReader(const LookSettings& settings, QueueImage& image)
    : settings_(settings),
      image_(image),
      partitions_(settings.instance, settings.rules, image),
      obstacles_(image.now, settings.rules, settings.front) {
  image.waiting.clear();
  image.requests.clear();
  image.runs.clear();
  image.stale_notes.clear();
}

void JobReader::read(job_record_t& job) {
  if (is_waiting(job)) {
    const bool follows_a_leader = job.het_job_id != 0 && job.het_job_id != job.job_id;
    if (!follows_a_leader && job.tres_req_cnt != nullptr) read_waiting(job);
    return;
  }
  read_run(job);
  if (read_hold_note(view_of(job.system_comment))) image_.stale_notes.push_back(job.job_id);
}

// Slurm tells no plugin when nodes come and go, which changes how many CPUs the widest jobs count,
// nor when it takes a job out of a reservation that has ended.
bool JobReader::still_holds(const Request& request, const job_record_t& job,
                            const QueueImage& earlier) const {
  const std::uint32_t pool = partitions_.of(request).pool;
  const auto [fewer, more] = std::minmax(
      image_.usable_cpus[pool], earlier.usable_cpus[earlier.queues[request.resources.queue].pool]);
  return (fewer == more || request.resources.ncpus < fewer) &&
         (!request.needs.names_a_reservation || job.resv_name != nullptr);
}

bool JobReader::recall(job_record_t& job, const QueueImage& earlier, const WaitingJob& known) {
  const std::int64_t begin_time = known.hold_lapses != 0 ? known.hold_lapses : known.own_begin;
  if (!is_waiting(job) || job.details->begin_time != begin_time ||
      job.restart_cnt != known.restart_count ||
      priority_in(job, 0) != earlier.requests[known.first_request].priority ||
      (job.priority == 0) != known.held || (job.direct_set_prio != 0) != known.priority_is_set ||
      !std::ranges::all_of(earlier.requests_of(known), [&](const Request& request) {
        return still_holds(request, job, earlier);
      })) {
    return false;
  }
  WaitingJob& waiting = image_.waiting.emplace_back(known);
  waiting.first_request = static_cast<std::uint32_t>(image_.requests.size());
  for (const Request& request : earlier.requests_of(known)) image_.requests.push_back(request);
  read_circumstances(job, waiting);
  return true;
}

void JobReader::finish() {
  image_.waiting.insert(image_.waiting.end(), arrays_.begin(), arrays_.end());
}

Owner JobReader::owner_of(const job_record_t& job) {
  if (job.assoc_ptr != nullptr && enforces_associations()) {
    return {job.user_id, job.group_id,
            accounts_.answer(job.assoc_id, [&] { return account_of(job); }), true};
  }
  const bool vouched = job.assoc_ptr != nullptr && job.assoc_ptr->user != nullptr &&
                       view_of(job.assoc_ptr->acct) == view_of(job.account);
  return {job.user_id, job.group_id, account_of(job), vouched};
}

// Without slurmdbd an account is any text that a user likes, and must not fail the pass.
runorder_name JobReader::account_of(const job_record_t& job) {
  try {
    return settings_.instance.register_name(view_of(job.account));
  } catch (const host::Error&) {
    return 0;
  }
}

WaitingJob JobReader::describe(const job_record_t& job) {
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
      .is_in_an_array = job.array_job_id != 0,
      .is_heterogeneous = job.het_job_list != nullptr,
      .held = job.priority == 0,
      .priority_is_set = job.direct_set_prio != 0,
  };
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
  return waiting;
}

Request JobReader::request_of(const job_record_t& job, const Partitions::Partition& partition) {
  const Resources resources = partitions_.requested(job, partition);
  return {.resources = resources, .needs = obstacles_.needs_of(job, partition, resources)};
}

void JobReader::read_waiting(job_record_t& job) {
  WaitingJob waiting = describe(job);
  for_each_partition_of(job, [&](const part_record_t& record) {
    const Partitions::Partition* partition = partitions_.find(&record);
    if (partition == nullptr) return;
    image_.requests.push_back(request_of(job, *partition));
    ++waiting.request_count;
  });
  if (waiting.request_count == 0) return;
  read_circumstances(job, waiting);
  if (waiting.is_heterogeneous) add_other_components(job, waiting);
  if (settings_.rules.strict_ordering == 1) {
    const bool is_far_back =
        std::ranges::all_of(image_.requests_of(waiting), [&](const Request& request) {
          return settings_.front.is_far_back(partitions_.of(request).pool, request.priority);
        });
    // A job far back counts as a kind of its own, which spares reading the rest of its details.
    waiting.layout = is_far_back ? waiting.array_id : layout_of(job, waiting.array_id);
  }
  (job.job_id == job.array_job_id ? arrays_ : image_.waiting).push_back(waiting);
}

// What may change though nobody has changed the job.
void JobReader::read_circumstances(job_record_t& job, WaitingJob& waiting) {
  // Slurm notes when a job becomes eligible, but not while we hold it back.
  if (waiting.own_begin == 0 && waiting.hold_lapses != 0 && job.details->dependency == nullptr) {
    waiting.own_begin = image_.now;
  }
  if (waiting.is_in_an_array) waiting.array_room = array_room_of(waiting.array_id);
  for (std::uint32_t index = 0; index < waiting.request_count; ++index) {
    Request& request = image_.requests[waiting.first_request + index];
    request.priority = priority_in(job, index);
    if (waiting.held) continue;
    request.obstacle = obstacles_.find(job, waiting, partitions_.of(request), request);
  }
}

// The components of a heterogeneous job start together, so they are ranked as one.
void JobReader::add_other_components(const job_record_t& leader, WaitingJob& waiting) {
  for_each<job_record_t>(leader.het_job_list, [&](job_record_t& component) {
    const Partitions::Partition* partition = partitions_.find(component.part_ptr);
    if (&component == &leader || partition == nullptr || !is_waiting(component) ||
        component.tres_req_cnt == nullptr) {
      return;
    }
    waiting.held = waiting.held || component.priority == 0;
    Request own = request_of(component, *partition);
    own.priority = component.priority;
    const Resources& part = own.resources;
    const Obstacle obstacle = obstacles_.find(component, waiting, *partition, own);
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

void JobReader::read_run(const job_record_t& job) {
  const bool is_running = IS_JOB_RUNNING((&job));
  const std::int64_t end_time = IS_JOB_SUSPENDED((&job)) ? job.suspend_time : job.end_time;
  if (!is_running && end_time < settings_.ended_since) return;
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

}  // namespace runorder::slurm
