#include "hooks/slurm/daemon/reading/obstacles.h"

#include <algorithm>
#include <array>
#include <vector>

#include "hooks/slurm/daemon/slurm_tools.h"

namespace runorder::slurm {
namespace {

// Past this many kinds of job in a pass, Slurm finds the limit itself once the job's turn comes.
constexpr std::size_t most_limit_tests = 2000;

// False for the reasons that mean no obstacle, or one that we test for ourselves.
bool shows_an_obstacle(const job_record_t& job) {
  switch (job.state_reason) {
    case WAIT_NO_REASON:
    case WAIT_PRIORITY:
    case WAIT_RESOURCES:
    case WAIT_TIME:
    case WAIT_DEPENDENCY:
    case WAIT_LICENSES:
    case WAIT_ARRAY_TASK_LIMIT:
    case WAIT_CLEANING:
    case WAIT_PART_DOWN:
    case WAIT_PART_INACTIVE:
    case WAIT_PART_TIME_LIMIT:
      return false;
    case WAIT_PART_NODE_LIMIT:
    case WAIT_PART_CONFIG:
    case WAIT_ACCOUNT:
    case WAIT_QOS:
      return job.part_ptr_list == nullptr;  // else it is about just one of the partitions
    default:
      return true;
  }
}

// With no nodes counted, a lower limit on nodes or a limit per node cannot be judged.
bool depends_on_node_count(std::uint32_t reason) {
  constexpr std::array reasons{WAIT_QOS_MIN_NODE,
                               WAIT_QOS_MAX_CPU_PER_NODE,
                               WAIT_QOS_MAX_MEM_PER_NODE,
                               WAIT_QOS_MAX_GRES_PER_NODE,
                               WAIT_QOS_MAX_BILLING_PER_NODE,
                               WAIT_QOS_MAX_BB_PER_NODE,
                               WAIT_QOS_MAX_ENERGY_PER_NODE,
                               WAIT_QOS_MAX_UNK_PER_NODE,
                               WAIT_ASSOC_MAX_CPU_PER_NODE,
                               WAIT_ASSOC_MAX_MEM_PER_NODE,
                               WAIT_ASSOC_MAX_GRES_PER_NODE,
                               WAIT_ASSOC_MAX_BILLING_PER_NODE,
                               WAIT_ASSOC_MAX_BB_PER_NODE,
                               WAIT_ASSOC_MAX_ENERGY_PER_NODE,
                               WAIT_ASSOC_MAX_UNK_PER_NODE};
  return std::ranges::any_of(reasons, [&](std::uint32_t known) { return known == reason; });
}

bool exceeds_partition(const job_record_t& job, const part_record_t& partition) {
  const std::uint32_t flags = job.qos_ptr != nullptr ? job.qos_ptr->flags : 0;
  const std::uint32_t minutes = job.time_min != 0 ? job.time_min : job.time_limit;
  const bool too_long = minutes != NO_VAL && minutes > partition.max_time &&
                        (flags & QOS_FLAG_PART_TIME_LIMIT) == 0 &&
                        job.limit_set.time != ADMIN_SET_LIMIT;
  const bool too_wide =
      job.details->min_nodes > partition.max_nodes && (flags & QOS_FLAG_PART_MAX_NODE) == 0;
  return too_long || too_wide || job.details->min_nodes > partition.total_nodes;
}

bool lacks_nodes(const job_record_t& job, const Needs& needs,
                 const Partitions::Partition& partition) {
  if (needs.min_nodes > partition.usable_nodes) return true;
  bitstr_t* named = needs.names_nodes ? job.details->req_node_bitmap : nullptr;
  return named != nullptr && bit_super_set(named, avail_node_bitmap) == 0;
}

bool exceeds_limits(const job_record_t& job, const part_record_t& partition, std::int32_t ncpus) {
  // Slurm's tests write their finding into the job, so they get a copy.
  job_record_t copy = job;
  copy.part_ptr = const_cast<part_record_t*>(&partition);
  copy.state_desc = nullptr;
  std::vector<std::uint64_t> counts(job.tres_req_cnt, job.tres_req_cnt + slurmctld_tres_cnt);
  // Where nodes differ, our count assumes the largest, which Slurm may not pick.
  if (std::uint64_t{partition.max_cpu_cnt} * partition.total_nodes == partition.total_cpus) {
    counts[TRES_ARRAY_CPU] = ncpus;
  }
  counts[TRES_ARRAY_BILLING] = static_cast<std::uint64_t>(assoc_mgr_tres_weighted(
      counts.data(), partition.billing_weights, slurm_conf.priority_flags, false));
  // How many new nodes it takes depends on where it runs: that test is left to Slurm.
  counts[TRES_ARRAY_NODE] = 0;
  const bool may_run = acct_policy_job_runnable_pre_select(&copy, false) &&
                       acct_policy_job_runnable_post_select(&copy, counts.data(), false);
  release(copy.state_desc);
  return !may_run && !depends_on_node_count(copy.state_reason);
}

}  // namespace

// Testing the accounting limits is dear, and is needed only where jobs are held back.
ObstacleFinder::ObstacleFinder(std::int64_t now, const runorder_rules& rules, const Front& front)
    : now_(now),
      front_(front),
      tests_limits_(rules.may_hold_back != 0 &&
                    (accounting_enforce & ACCOUNTING_ENFORCE_LIMITS) != 0) {}

Needs ObstacleFinder::needs_of(const job_record_t& job, const Partitions::Partition& partition,
                               const Resources& resources) const {
  Needs needs{.min_nodes = job.details->min_nodes,
              .names_nodes = job.details->req_node_bitmap != nullptr,
              .names_a_reservation = job.resv_name != nullptr,
              .exceeds_partition = exceeds_partition(job, *partition.record)};
  if (job.license_list != nullptr) {
    // A job's length matters where a reservation holds licences.
    needs.licence_kind = kind_of(
        {std::hash<std::string_view>{}(view_of(job.licenses)), job.time_limit, partition.queue});
  }
  if (tests_limits_ && job.assoc_ptr != nullptr) {
    needs.limit_kind =
        kind_of({job.assoc_id, job.qos_id, partition.queue, job.time_limit, job.time_min,
                 job.limit_set.time, static_cast<std::uint32_t>(resources.ncpus)},
                std::span(job.tres_req_cnt, slurmctld_tres_cnt));
  }
  return needs;
}

Obstacle ObstacleFinder::find(job_record_t& job, const WaitingJob& waiting,
                              const Partitions::Partition& partition, const Request& request) {
  const Needs& needs = request.needs;
  if (needs.names_a_reservation) return Obstacle::reservation;
  if (waiting.own_begin > now_) return Obstacle::begin_time;
  if (job.state_reason == WAIT_DEP_INVALID) return Obstacle::other;
  if (job.details->dependency != nullptr) return Obstacle::dependency;
  if ((partition.record->state_up & PARTITION_SCHED) == 0) return Obstacle::partition_down;
  if (needs.exceeds_partition) return Obstacle::other;
  if (lacks_nodes(job, needs, partition)) return Obstacle::nodes_down;
  if (needs.licence_kind != 0 && lacks_a_licence(job, needs)) return Obstacle::licence;
  if (needs.limit_kind != 0 && is_at_a_limit(job, partition, request)) return Obstacle::limit;
  return waiting.hold_lapses == 0 && shows_an_obstacle(job) ? Obstacle::other : Obstacle::none;
}

bool ObstacleFinder::lacks_a_licence(job_record_t& job, const Needs& needs) {
  return lacking_licences_.answer(
      needs.licence_kind, [&] { return license_job_test(&job, now_, true) != SLURM_SUCCESS; });
}

// A job past the head only shares the findings about its kind.
bool ObstacleFinder::is_at_a_limit(const job_record_t& job, const Partitions::Partition& partition,
                                   const Request& request) {
  const bool may_test = !front_.is_past_the_head(partition.pool, request.priority) &&
                        tested_.size() < most_limit_tests;
  if (!may_test && !has_found_a_limit_) return false;
  const std::uint64_t kind = request.needs.limit_kind;
  if (const auto known = tested_.find(kind); known != tested_.end()) return known->second;
  if (!may_test || job.assoc_ptr == nullptr) return false;
  const bool is_limited = exceeds_limits(job, *partition.record, request.resources.ncpus);
  has_found_a_limit_ = has_found_a_limit_ || is_limited;
  return tested_[kind] = is_limited;
}

}  // namespace runorder::slurm
