#include "hooks/slurm/daemon/slurm_api.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "hooks/slurm/daemon/slurm_tools.h"

namespace runorder::slurm {
namespace {

#if SLURM_SINCE(24, 11)
constexpr auto priority_record = &job_record_t::prio_mult;
constexpr auto partition_names = &priority_mult_t::priority_array_names;
#elif SLURM_SINCE(24, 5)
constexpr auto priority_record = &job_record_t::part_prio;
constexpr auto partition_names = &priority_parts_t::priority_array_parts;
#endif

// A job that asks for several QOS has a priority for each of them in each partition.
std::size_t priorities_per_partition([[maybe_unused]] const job_record_t& job) {
#if SLURM_SINCE(24, 11)
  if (job.qos_list != nullptr) return list_count(job.qos_list);
#endif
  return 1;
}

bool has_several_priorities(const job_record_t& job) {
  return job.part_ptr_list != nullptr || priorities_per_partition(job) > 1;
}

std::uint32_t* current_priorities(const job_record_t& job) {
#if SLURM_SINCE(24, 5)
  const auto* record = job.*priority_record;
  const bool is_current = record != nullptr && record->last_update >= last_part_update;
  return is_current ? record->priority_array : nullptr;
#else
  return job.priority_array;
#endif
}

std::uint32_t*& renewed_priorities(job_record_t& job) {
#if SLURM_SINCE(24, 5)
  auto*& record = job.*priority_record;
  if (record == nullptr) record = allocate<std::remove_reference_t<decltype(*record)>>();
  record->last_update = time(nullptr);
  std::string names;
  for_each<part_record_t>(job.part_ptr_list, [&](const part_record_t& partition) {
    names.append(names.empty() ? "" : ",").append(partition.name);
  });
  replace_text(record->*partition_names, names);
  return record->priority_array;
#else
  return job.priority_array;
#endif
}

std::size_t length_of(std::uint32_t* priorities) {
  return priorities == nullptr ? 0 : xsize(priorities) / sizeof(*priorities);
}

}  // namespace

std::uint32_t partition_priority(const job_record_t& job, std::size_t partition) {
  if (!has_several_priorities(job)) return job.priority;
  std::uint32_t* priorities = current_priorities(job);
  const std::size_t index = partition * priorities_per_partition(job);
  return index < length_of(priorities) ? priorities[index] : 0;
}

void set_partition_priorities(job_record_t& job, std::span<const std::uint32_t> priorities) {
  if (!has_several_priorities(job)) return;
  const std::size_t each = priorities_per_partition(job);
  std::uint32_t*& array = renewed_priorities(job);
  if (length_of(array) != priorities.size() * each) {
    release(array);
    array = allocate<std::uint32_t>(priorities.size() * each);
  }
  for (std::size_t index = 0; index < priorities.size(); ++index) {
    std::fill_n(array + index * each, each, priorities[index]);
  }
}

void split_first_task(job_record_t& array) {
  array.array_task_id = static_cast<std::uint32_t>(bit_ffs(array.array_recs->task_id_bitmap));
#if SLURM_SINCE(24, 11)
  job_array_post_sched(&array, true);
#else
  job_array_post_sched(&array);
#endif
}

std::uint32_t most_nodes_of(const job_record_t& job) {
#ifdef JOB_IMPLICIT_MAX_NODES
  constexpr std::uint64_t takes_fewest = USE_MIN_NODES | JOB_IMPLICIT_MAX_NODES;
#else
  constexpr std::uint64_t takes_fewest = USE_MIN_NODES;
#endif
  const JobDetails& details = *job.details;
  if (details.max_nodes <= details.min_nodes || (job.bit_flags & takes_fewest) != 0) {
    return details.min_nodes;
  }
  const bool counts_tasks = (job.bit_flags & JOB_NTASKS_SET) != 0;
  return counts_tasks ? std::clamp(details.num_tasks, details.min_nodes, details.max_nodes)
                      : details.max_nodes;
}

bool coordinates_account_of(uid_t uid, const job_record_t& job) {
#if SLURM_SINCE(23, 11)
  return assoc_mgr_is_user_acct_coord(acct_db_conn, uid, job.account, false);
#else
  return assoc_mgr_is_user_acct_coord(acct_db_conn, uid, job.account);
#endif
}

#if SLURM_SINCE(23, 2)
bool sprio_asks_for(const void* /*request*/, const job_record_t& /*job*/,
                    const part_record_t& /*partition*/) {
  return true;
}
#else
bool sprio_asks_for(const void* request, const job_record_t& job, const part_record_t& partition) {
  const auto& filter = *static_cast<const priority_factors_request_msg_t*>(request);
  const auto admits = [](SlurmList* ids, std::uint32_t wanted) {
    bool found = ids == nullptr;
    for_each<std::uint32_t>(ids, [&](std::uint32_t id) { found = found || id == wanted; });
    return found;
  };
  const auto enclosed = [](const char* text) { return std::string(",") + text + ","; };
  return (admits(filter.job_id_list, job.job_id) || admits(filter.job_id_list, job.array_job_id)) &&
         admits(filter.uid_list, job.user_id) &&
         (filter.partitions == nullptr ||
          enclosed(filter.partitions).find(enclosed(partition.name)) != std::string::npos);
}
#endif

// The lines only borrow their texts.
SlurmList* new_sprio_list() { return list_create(xfree_ptr); }

void add_sprio_line(SlurmList* list, const job_record_t& job, const part_record_t& partition,
                    std::uint32_t priority) {
  auto* line = allocate<priority_factors_object_t>();
  line->direct_prio = priority;
  line->partition = partition.name;
  line->user_id = job.user_id;
#if SLURM_SINCE(26, 5)
  line->step_id = job.step_id;
#else
  line->job_id = job.job_id;
#endif
#if SLURM_SINCE(23, 2)
  line->account = job.account;
  line->qos = job.qos_ptr != nullptr ? job.qos_ptr->name : nullptr;
#else
  line->nice = NICE_OFFSET;
  line->priority_site = NICE_OFFSET;
#endif
  list_append(list, line);
}

StockPlugin load_stock_plugin(const char* type) {
  StockPlugin plugin;
  std::vector<std::pair<const char*, void*>> wanted{
      {"priority_p_reconfig", &plugin.reconfig},
      {"priority_p_set_assoc_usage", &plugin.set_assoc_usage},
      {"priority_p_job_end", &plugin.job_end},
  };
  if (!SLURM_SINCE(25, 11))
    wanted.emplace_back("priority_p_calc_fs_factor", &plugin.calc_fs_factor);
  if (slurm_starts_thread) wanted.emplace_back("priority_p_thread_start", &plugin.thread_start);

  std::vector<const char*> names;
  names.reserve(wanted.size());
  for (const auto& [name, member] : wanted) names.push_back(name);
  std::vector<void*> addresses(names.size());
  plugin.context = plugin_context_create("priority", type, addresses.data(), names.data(),
                                         names.size() * sizeof(const char*));
  if (plugin.context == nullptr) return plugin;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    std::memcpy(wanted[index].second, &addresses[index], sizeof(void*));
  }
  return plugin;
}

}  // namespace runorder::slurm
