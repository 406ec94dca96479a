#include "hooks/slurm/daemon/partitions.h"

#include <algorithm>
#include <cmath>

#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/model/pools.h"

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

}  // namespace

Partitions::Partitions(host::Instance& instance, QueueImage& image)
    : image_(image),
      gpu_position_(position_of_gpus()),
      allocates_whole_nodes_(view_of(slurm_conf.select_type) == "select/linear") {
  std::vector<bool> stopped;
  for_each<part_record_t>(part_list, [&](const part_record_t& record) {
    const auto queue = static_cast<std::uint32_t>(partitions_.size());
    const bool has_nodes = record.node_bitmap != nullptr;
    const int usable = has_nodes ? bit_overlap(record.node_bitmap, avail_node_bitmap) : 0;
    partitions_.push_back({&record, queue, static_cast<std::uint32_t>(usable)});
    queues_.emplace(&record, queue);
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
  for (const auto& [record, queue, usable_nodes] : partitions_) {
    image.queues.push_back({.name = instance.register_name(record->name),
                            .pool = pools[queue],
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
  add_pools(pools);
}

void Partitions::add_pools(const std::vector<std::uint32_t>& pool_of_queue) {
  const bool limits_memory = (slurm_conf.select_type_param & selects_memory) != 0;
  image_.pools.assign(pool_of_queue.empty() ? 1 : std::ranges::max(pool_of_queue) + 1,
                      {.ncpus = 0,
                       .mem_kb = limits_memory ? 0 : RUNORDER_UNLIMITED,
                       .ngpus = gpu_position_ >= 0 ? 0 : RUNORDER_UNLIMITED});
  std::vector<bool> counted(node_record_count);
  for (const auto& [record, queue, usable_nodes] : partitions_) {
    runorder_pool& pool = image_.pools[pool_of_queue[queue]];
    if (pool.name == 0) pool.name = image_.queues[queue].name;
    if (record->node_bitmap == nullptr || image_.queues[queue].flags != 0) continue;
    all_nodes_usable_ = all_nodes_usable_ && usable_nodes == record->total_nodes;
    const std::uint32_t twin = image_.node_sets[queue];
    if (twin != queue && image_.queues[twin].flags == 0) continue;

    const bitoff_t last = bit_fls(record->node_bitmap);
    for (bitoff_t index = std::max<bitoff_t>(0, bit_ffs(record->node_bitmap)); index <= last;
         ++index) {
      if (counted[index] || bit_test(record->node_bitmap, index) == 0 ||
          bit_test(avail_node_bitmap, index) == 0) {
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

const Partitions::Partition* Partitions::find(const part_record_t* record) const {
  const auto found = queues_.find(record);
  return found == queues_.end() ? nullptr : &partitions_[found->second];
}

Resources Partitions::from_counts(const std::uint64_t* counts, const Partition& partition) const {
  return {
      .mem_kb = amount(counts[TRES_ARRAY_MEM]) * kb_per_mb,
      .ncpus = static_cast<std::int32_t>(amount(counts[TRES_ARRAY_CPU])),
      .ngpus = gpu_position_ < 0 ? 0 : static_cast<std::int32_t>(amount(counts[gpu_position_])),
      .queue = partition.queue,
  };
}

Resources Partitions::requested(const job_record_t& job, const Partition& partition) {
  const JobDetails& details = *job.details;
  const part_record_t& record = *partition.record;

  // Slurm hands out whole nodes or whole cores, and so often more than the job asks for.
  std::uint64_t cpus = std::max<std::uint64_t>(job.tres_req_cnt[TRES_ARRAY_CPU], details.min_cpus);
  if (allocates_whole_nodes_ || record.max_share == 0 ||
      (details.whole_node & WHOLE_NODE_REQUIRED) != 0) {
    const std::uint64_t whole = std::uint64_t{details.min_nodes} * record.max_cpu_cnt;
    const auto all =
        static_cast<std::uint64_t>(image_.pools[image_.queues[partition.queue].pool].ncpus);
    cpus = std::max(cpus, std::min({whole, all, std::uint64_t{record.total_cpus}}));
  } else if (((slurm_conf.select_type_param | record.cr_type) & selects_cores) != 0 &&
             record.max_core_cnt > 0) {
    const std::uint64_t threads = std::max(1U, record.max_cpu_cnt / record.max_core_cnt);
    cpus = (cpus + threads - 1) / threads * threads;
  }

  Resources resources = from_counts(job.tres_req_cnt, partition);
  resources.ncpus = static_cast<std::int32_t>(amount(cpus));
  resources.walltime_seconds = walltime_of(job, record);
  resources.billing = billing_of(job.tres_req_cnt, cpus, record) * usage_factor_of(job);
  return resources;
}

double Partitions::billing_of(const std::uint64_t* counts, std::uint64_t cpus,
                              const part_record_t& partition) {
  if (partition.billing_weights == nullptr) return static_cast<double>(cpus);
  counts_.assign(counts, counts + slurmctld_tres_cnt);
  counts_[TRES_ARRAY_CPU] = cpus;
  if (&partition != billed_partition_ || counts_ != billed_counts_) {
    billed_partition_ = &partition;
    billed_counts_ = counts_;
    billing_ = assoc_mgr_tres_weighted(billed_counts_.data(), partition.billing_weights,
                                       slurm_conf.priority_flags, false);
  }
  return billing_;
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
  const int unusable = nodes - bit_overlap(job.node_bitmap, avail_node_bitmap);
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
