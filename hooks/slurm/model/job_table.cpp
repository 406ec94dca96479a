#include "hooks/slurm/model/job_table.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "hooks/slurm/model/bands.h"

namespace runorder::slurm {
namespace {

constexpr std::int32_t promoted_priority = std::numeric_limits<std::int32_t>::max();
constexpr std::int32_t demoted_priority = -promoted_priority;
constexpr std::uint32_t last_submit_rank = (1U << 20) - 1;

runorder_job owned_row(const Owner& owner, const OwnerNames& names) {
  runorder_job row{};
  std::tie(row.user, row.group) = names(owner);
  row.account = owner.account;
  row.share = owner.account;
  if (!owner.account_vouched) row.flags = RUNORDER_JOB_UNVOUCHED;
  return row;
}

void set_resources(runorder_job& row, const Resources& resources) {
  row.queue = resources.queue;
  row.ncpus = resources.ncpus;
  row.ngpus = resources.ngpus;
  row.mem_kb = resources.mem_kb;
  row.walltime_seconds = resources.walltime_seconds;
  // Where billing is just the CPUs, a policy's own weights stay in force.
  if (resources.billing != resources.ncpus) {
    row.charge = resources.billing;
    row.flags |= RUNORDER_JOB_HAS_CHARGE;
  }
}

// Slurm starts tasks as soon as it finds such an obstacle gone, which is before our next pass.
bool could_start_unseen(const QueueImage& image, const WaitingJob& job, const Request& request) {
  constexpr std::int64_t near_seconds = 60;
  return request.obstacle == Obstacle::none || request.obstacle == Obstacle::dependency ||
         (request.obstacle == Obstacle::begin_time && job.own_begin <= image.now + near_seconds);
}

// However many arrays there are, their tasks must not swell the table beyond measure.
std::int64_t most_tasks_per_array(const QueueImage& image) {
  constexpr std::int64_t all_tasks = 100'000;
  const std::int64_t arrays = std::ranges::count_if(
      image.waiting, [](const WaitingJob& job) { return job.task_count > 1; });
  return std::clamp<std::int64_t>(all_tasks / std::max<std::int64_t>(1, arrays), 16, 1000);
}

// One more than can run at once: the rest of an array cannot start before the next pass.
std::uint32_t tasks_that_matter(const QueueImage& image, const WaitingJob& job, std::int64_t most) {
  if (job.task_count == 1 || job.held) return 1;
  std::int64_t at_once = 0;
  for (const Request& request : image.requests_of(job)) {
    if (!could_start_unseen(image, job, request)) continue;
    const runorder_pool& pool = image.pools[image.queues[request.resources.queue].pool];
    at_once += pool.ncpus / std::max(1, request.resources.ncpus);
  }
  return static_cast<std::uint32_t>(std::min<std::int64_t>({job.task_count, at_once + 1, most}));
}

}  // namespace

bool is_promoted(const QueueImage& image, const WaitingJob& job, const runorder_rules& rules) {
  return job.priority_is_set && is_a_promotion(image.requests[job.first_request].priority, rules);
}

void JobTable::build(const QueueImage& image, const runorder_rules& rules,
                     const OwnerNames& names) {
  image_ = &image;
  rows_.clear();
  jobs_.clear();
  obstacles_.clear();
  extents_.clear();

  const std::int64_t most_tasks = most_tasks_per_array(image);
  std::unordered_map<std::uint32_t, std::int32_t> array_rooms;
  for (std::uint32_t index = 0; index < image.waiting.size(); ++index) {
    const WaitingJob& job = image.waiting[index];
    runorder_job row = owned_row(job.owner, names);
    row.submit_time = job.submit_time;
    // A job that waits for a dependency has no begin time yet, and does not age.
    row.eligible_time = job.own_begin == 0 ? image.now : std::min(job.own_begin, image.now);
    row.qos_priority = job.qos_priority;
    row.priority = -job.nice;
    if (job.priority_is_set) {
      row.priority = is_promoted(image, job, rules) ? promoted_priority : demoted_priority;
    }

    const bool takes_room = job.array_room >= 0 && !job.held &&
                            could_start_unseen(image, job, image.requests[job.first_request]);
    Extent extent{.first_row = waiting_rows()};
    const std::uint32_t tasks = tasks_that_matter(image, job, most_tasks);
    for (bool full = false; extent.task_count < tasks && !full; ++extent.task_count) {
      full =
          takes_room && array_rooms.try_emplace(job.array_id, job.array_room).first->second-- <= 0;
      add_task(index, extent.task_count, row, full ? Obstacle::array_limit : Obstacle::none);
    }
    extents_.push_back(extent);
  }
  rank_submissions();
  if (rules.strict_ordering == 1) put_demoted_jobs_last();

  for (const Run& run : image.runs) {
    runorder_job& row = rows_.emplace_back(owned_row(run.owner, names));
    set_resources(row, run.resources);
    row.id = run.id;
    row.submit_time = row.start_time = run.start_time;
    row.end_time = run.end_time;
    row.state = run.end_time == 0 ? RUNORDER_JOB_RUNNING : RUNORDER_JOB_FINISHED;
  }
}

void JobTable::add_task(std::uint32_t job, std::uint32_t task, runorder_job row,
                        Obstacle obstacle) {
  const WaitingJob& waiting = image_->waiting[job];
  row.id = (std::uint64_t{task} << 32) | waiting.id;
  for (const Request& request : image_->requests_of(waiting)) {
    runorder_job& added = rows_.emplace_back(row);
    set_resources(added, request.resources);
    jobs_.push_back(job);
    obstacles_.push_back(obstacle == Obstacle::none ? request.obstacle : obstacle);
    if (waiting.held) {
      obstacles_.back() = Obstacle::none;
      added.state = RUNORDER_JOB_HELD;
    } else if (obstacles_.back() != Obstacle::none) {
      added.state = RUNORDER_JOB_BLOCKED;
    }
    row.flags |= RUNORDER_JOB_ALTERNATIVE;
  }
}

// Within a second, job ids tell the order of submission. An array's tasks all have the array's.
void JobTable::rank_submissions() {
  const std::vector<WaitingJob>& waiting = image_->waiting;
  std::unordered_map<std::int64_t, std::uint32_t> first_ids;
  for (const WaitingJob& job : waiting) {
    std::uint32_t& first = first_ids.try_emplace(job.submit_time, job.array_id).first->second;
    first = std::min(first, job.array_id);
  }
  for (std::uint32_t row = 0; row < waiting_rows(); ++row) {
    const WaitingJob& job = job_of(row);
    rows_[row].submit_rank = std::min(job.array_id - first_ids[job.submit_time], last_submit_rank);
  }
}

// Slurm tries such a job last whatever we rank it, so it must not head a strict order.
void JobTable::put_demoted_jobs_last() {
  const auto is_demoted = [&](std::uint32_t row) {
    return rows_[row].priority == demoted_priority;
  };
  std::vector<bool> others_wait(image_->pools.size());
  for (std::uint32_t row = 0; row < waiting_rows(); ++row) {
    if (rows_[row].state == RUNORDER_JOB_QUEUED && !is_demoted(row)) {
      others_wait[pool_of(row)] = true;
    }
  }
  for (std::uint32_t row = 0; row < waiting_rows(); ++row) {
    if (rows_[row].state == RUNORDER_JOB_QUEUED && is_demoted(row) && others_wait[pool_of(row)]) {
      rows_[row].state = RUNORDER_JOB_BLOCKED;
      obstacles_[row] = Obstacle::set_last;
    }
  }
}

void JobTable::set_state_of_obstructed(std::uint32_t state) {
  for (std::uint32_t row = 0; row < waiting_rows(); ++row) {
    if (obstacles_[row] != Obstacle::none) rows_[row].state = state;
  }
}

runorder_cycle JobTable::cycle() {
  return {
      .size = sizeof(runorder_cycle),
      .pool_size = sizeof(runorder_pool),
      .queue_size = sizeof(runorder_queue),
      .job_size = sizeof(runorder_job),
      .now = image_->now,
      .pools = image_->pools.data(),
      .queues = image_->queues.data(),
      .jobs = rows_.data(),
      .pool_count = static_cast<std::uint32_t>(image_->pools.size()),
      .queue_count = static_cast<std::uint32_t>(image_->queues.size()),
      .job_count = static_cast<std::uint32_t>(rows_.size()),
      .job_name =
          [](void* context, std::uint32_t row) {
            auto& table = *static_cast<JobTable*>(context);
            table.name_ = std::to_string(static_cast<std::uint32_t>(table.rows_[row].id));
            return table.name_.c_str();
          },
      .job_name_context = this,
  };
}

}  // namespace runorder::slurm
