#include "hooks/slurm/daemon/reading/partitions.h"

#include <algorithm>

#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/model/pools.h"
#include "hooks/slurm/model/whole_nodes.h"

namespace runorder::slurm {
namespace {

constexpr std::int64_t kb_per_mb = 1024;
constexpr std::int64_t seconds_per_minute = 60;
constexpr std::int64_t longest_walltime = (std::int64_t{1} << 32) - 1;

bool is_limit(std::uint32_t minutes) { return minutes != NO_VAL && minutes != INFINITE; }

std::int64_t walltime_of(const job_record_t& job, const part_record_t& partition) {
  std::uint32_t minutes = job.time_limit;
  if (minutes == NO_VAL) minutes = partition.default_time;
  if (minutes == NO_VAL) minutes = partition.max_time;
  return is_limit(minutes) ? std::min(minutes * seconds_per_minute, longest_walltime) : 0;
}

double usage_factor_of(const job_record_t& job) {
  const bool has_factor = job.qos_ptr != nullptr && job.qos_ptr->usage_factor >= 0;
  return has_factor ? job.qos_ptr->usage_factor : 1;
}

// Slurm marks counts that are unknown or not consumed with values near the type's end.
std::int64_t amount(std::uint64_t count) {
  return count >= NO_CONSUME_VAL64 ? 0 : static_cast<std::int64_t>(count);
}

int position_of_gpus() {
  std::string type = "gres";
  std::string name = "gpu";
  slurmdb_tres_rec_t gpu{};
  gpu.type = type.data();
  gpu.name = name.data();
  return assoc_mgr_find_tres_pos(&gpu, false);
}

// Idle nodes that are set aside for others must not pass for the compute reservation.
void clear_reserved_nodes(bitstr_t* nodes, std::int64_t now) {
  for_each<slurmctld_resv_t>(resv_list, [&](const slurmctld_resv_t& reservation) {
    const bool takes_nodes =
        reservation.node_bitmap != nullptr && reservation.core_bitmap == nullptr;
    if (takes_nodes && reservation.start_time <= now && now < reservation.end_time &&
        (reservation.flags & RESERVE_FLAG_MAGNETIC) == 0) {
      bit_and_not(nodes, reservation.node_bitmap);
    }
  });
}

}  // namespace

Partitions::Partitions(host::Instance& instance, const runorder_rules& rules, QueueImage& image)
    : image_(image),
      keeps_a_reserve_(rules.has_reserve != 0),
      capacity_(bit_copy(avail_node_bitmap)),
      gpu_position_(position_of_gpus()),
      allocates_whole_nodes_(view_of(slurm_conf.select_type) == "select/linear") {
  if (keeps_a_reserve_) clear_reserved_nodes(capacity_.get(), image.now);
  std::vector<bool> stopped;
  for_each<part_record_t>(part_list, [&](const part_record_t& record) {
    const auto queue = static_cast<std::uint32_t>(partitions_.size());
    const bool has_nodes = record.node_bitmap != nullptr;
    const int usable = has_nodes ? bit_overlap(record.node_bitmap, avail_node_bitmap) : 0;
    partitions_.push_back({&record, queue, static_cast<std::uint32_t>(usable)});
    stopped.push_back((record.state_up & PARTITION_SCHED) == 0);
  });
  const auto both_have_nodes = [&](std::size_t one, std::size_t other) {
    return partitions_[one].record->node_bitmap != nullptr &&
           partitions_[other].record->node_bitmap != nullptr;
  };
  const auto nodes = [&](std::size_t queue) { return partitions_[queue].record->node_bitmap; };
  const std::vector<std::uint32_t> pools =
      group_into_pools(stopped, [&](std::size_t one, std::size_t other) {
        return both_have_nodes(one, other) && bit_overlap_any(nodes(one), nodes(other)) != 0;
      });

  image.queues.clear();
  image.node_sets.clear();
  for (auto& [record, queue, usable_nodes, pool] : partitions_) {
    pool = pools[queue];
    image.queues.push_back({.name = instance.register_name(record->name),
                            .pool = pool,
                            .priority = record->priority_tier,
                            .backfill_depth = RUNORDER_UNSET,
                            .flags = stopped[queue] ? std::uint32_t{RUNORDER_QUEUE_STOPPED} : 0});
    std::uint32_t twin = 0;
    while (twin < queue &&
           !(both_have_nodes(twin, queue) && bit_equal(nodes(twin), nodes(queue)) != 0)) {
      ++twin;
    }
    image.node_sets.push_back(twin);
  }
  add_pools(pools.empty() ? 1 : std::ranges::max(pools) + 1);
  image.usable_cpus.clear();
  for (const runorder_pool& pool : image.pools) image.usable_cpus.push_back(pool.ncpus);
}

void Partitions::add_pools(std::size_t count) {
  const bool limits_memory = (slurm_conf.select_type_param & selects_memory) != 0;
  image_.pools.assign(count, {.ncpus = 0,
                              .mem_kb = limits_memory ? 0 : RUNORDER_UNLIMITED,
                              .ngpus = gpu_position_ >= 0 ? 0 : RUNORDER_UNLIMITED});
  std::vector<bool> counted(node_record_count);
  for (const auto& [record, queue, usable_nodes, pool_index] : partitions_) {
    runorder_pool& pool = image_.pools[pool_index];
    if (pool.name == 0) pool.name = image_.queues[queue].name;
    if (record->node_bitmap == nullptr || image_.queues[queue].flags != 0) continue;
    all_nodes_usable_ =
        all_nodes_usable_ && bit_super_set(record->node_bitmap, capacity_.get()) != 0;
    const std::uint32_t twin = image_.node_sets[queue];
    if (twin != queue && image_.queues[twin].flags == 0) continue;

    const bitoff_t last = bit_fls(record->node_bitmap);
    for (bitoff_t index = std::max<bitoff_t>(0, bit_ffs(record->node_bitmap)); index <= last;
         ++index) {
      if (counted[index] || bit_test(record->node_bitmap, index) == 0 ||
          bit_test(capacity_.get(), index) == 0) {
        continue;
      }
      counted[index] = true;
      const node_record_t* node = node_record_table_ptr[index];
      if (node == nullptr) continue;
      pool.ncpus += node->cpus_efctv;
      if (limits_memory)
        pool.mem_kb += amount(node->real_memory - node->mem_spec_limit) * kb_per_mb;
      if (gpu_position_ >= 0 && node->tres_cnt != nullptr) {
        pool.ngpus += amount(node->tres_cnt[gpu_position_]);
      }
    }
  }
}

const Partitions::Partition* Partitions::find(const part_record_t* record) {
  return by_record_.answer(reinterpret_cast<std::uintptr_t>(record), [&]() -> const Partition* {
    const auto found = std::ranges::find(partitions_, record, &Partition::record);
    return found == partitions_.end() ? nullptr : &*found;
  });
}

Resources Partitions::from_counts(const std::uint64_t* counts, const Partition& partition) const {
  return {
      .mem_kb = amount(counts[TRES_ARRAY_MEM]) * kb_per_mb,
      .ncpus = static_cast<std::int32_t>(amount(counts[TRES_ARRAY_CPU])),
      .ngpus = gpu_position_ < 0 ? 0 : static_cast<std::int32_t>(amount(counts[gpu_position_])),
      .queue = partition.queue,
  };
}

// Slurm hands out whole nodes or whole cores, and so often more than the job asks for.
std::uint64_t Partitions::cpus_for(const job_record_t& job, const Partition& partition) const {
  const JobDetails& details = *job.details;
  const part_record_t& record = *partition.record;
  std::int64_t cpus =
      std::max<std::int64_t>(amount(job.tres_req_cnt[TRES_ARRAY_CPU]), details.min_cpus);
  const std::int64_t all =
      std::min<std::int64_t>(image_.usable_cpus[partition.pool], record.total_cpus);
  // Of a range of nodes, a job needs the fewest to start, but would take the most from the reserve.
  const std::int64_t nodes = keeps_a_reserve_ ? most_nodes_of(job) : details.min_nodes;
  if (allocates_whole_nodes_ || record.max_share == 0 ||
      (details.whole_node & WHOLE_NODE_REQUIRED) != 0) {
    return cpus_in_whole_nodes(cpus, nodes, record.max_cpu_cnt, all);
  }
  if (nodes > details.min_nodes &&
      (details.ntasks_per_node != 0 || (job.bit_flags & JOB_NTASKS_SET) == 0)) {
    const std::int64_t per_node = cpus / std::max(1U, details.min_nodes);
    cpus = std::max(cpus, per_node * std::min<std::int64_t>(nodes, record.total_nodes));
  }
  if (((slurm_conf.select_type_param | record.cr_type) & selects_cores) != 0 &&
      record.max_core_cnt > 0) {
    const std::int64_t threads = std::max(1U, record.max_cpu_cnt / record.max_core_cnt);
    cpus = (cpus + threads - 1) / threads * threads;
  }
  return cpus;
}

Resources Partitions::requested(const job_record_t& job, const Partition& partition) {
  const std::uint64_t cpus = cpus_for(job, partition);
  Resources resources = from_counts(job.tres_req_cnt, partition);
  resources.ncpus = static_cast<std::int32_t>(cpus);
  resources.walltime_seconds = walltime_of(job, *partition.record);
  resources.billing = billing_of(job.tres_req_cnt, cpus, partition) * usage_factor_of(job);
  return resources;
}

double Partitions::billing_of(const std::uint64_t* counts, std::uint64_t cpus,
                              const Partition& partition) {
  double* weights = partition.record->billing_weights;
  if (weights == nullptr) return static_cast<double>(cpus);
  const std::span asked(counts, slurmctld_tres_cnt);
  return billings_.answer(kind_of({partition.queue, cpus}, asked), [&] {
    std::vector<std::uint64_t> given(asked.begin(), asked.end());
    given[TRES_ARRAY_CPU] = cpus;
    return assoc_mgr_tres_weighted(given.data(), weights, slurm_conf.priority_flags, false);
  });
}

Resources Partitions::allocated(const job_record_t& job, const Partition& partition) const {
  Resources resources = from_counts(job.tres_alloc_cnt, partition);
  resources.walltime_seconds = walltime_of(job, *partition.record);
  const bool is_billed = job.billable_tres != static_cast<double>(NO_VAL);
  resources.billing = (is_billed ? job.billable_tres : resources.ncpus) * usage_factor_of(job);
  return resources;
}

void Partitions::allow_for_unusable_nodes(const job_record_t& job, const Resources& held) {
  if (all_nodes_usable_ || job.node_bitmap == nullptr) return;
  const int nodes = bit_set_count(job.node_bitmap);
  const int unusable = nodes - bit_overlap(job.node_bitmap, capacity_.get());
  if (unusable == 0) return;
  runorder_pool& pool = image_.pools[image_.queues[held.queue].pool];
  const auto add = [&](std::int64_t& capacity, std::int64_t used) {
    if (capacity != RUNORDER_UNLIMITED) capacity += used * unusable / nodes;
  };
  add(pool.ncpus, held.ncpus);
  add(pool.mem_kb, held.mem_kb);
  add(pool.ngpus, held.ngpus);
}

}  // namespace runorder::slurm
