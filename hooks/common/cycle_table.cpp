#include "hooks/common/cycle_table.h"

#include <algorithm>

#include "hooks/common/instance.h"
#include "hooks/common/job_key.h"

namespace runorder::host {
namespace {

template <typename Row>
std::uint32_t count(const std::vector<Row>& rows) {
  return static_cast<std::uint32_t>(rows.size());
}

}  // namespace

void CycleTable::clear() {
  pools.clear();
  queues.clear();
  jobs.clear();
  usage_seeds.reset();
  usage_as_of.reset();
  queue_indexes_.clear();
  ids_.clear();
  id_offsets_.clear();
  resource_values_.clear();
}

runorder_name CycleTable::name(std::string_view text) {
  if (text.empty()) return 0;
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  const runorder_name handle = instance_ != nullptr ? instance_->register_name(text)
                                                    : static_cast<runorder_name>(names_.size() + 1);
  texts_.emplace(handle, names_.emplace(text, handle).first->first);
  return handle;
}

std::string_view CycleTable::text_of(runorder_name name) const {
  return name == 0 ? std::string_view("") : texts_.at(name);
}

std::uint32_t CycleTable::add_pool(std::string_view pool, std::int64_t ncpus, std::int64_t mem_kb,
                                   std::int64_t ngpus) {
  pools.push_back({.ncpus = ncpus, .mem_kb = mem_kb, .ngpus = ngpus, .name = name(pool)});
  return count(pools) - 1;
}

std::uint32_t CycleTable::add_queue(std::string_view queue, std::uint32_t pool,
                                    std::int32_t priority) {
  const runorder_name handle = name(queue);
  queue_indexes_.emplace(text_of(handle), count(queues));
  queues.push_back(
      {.name = handle, .pool = pool, .priority = priority, .backfill_depth = RUNORDER_UNSET});
  return count(queues) - 1;
}

std::optional<std::uint32_t> CycleTable::find_queue(std::string_view queue) const {
  const auto found = queue_indexes_.find(queue);
  if (found == queue_indexes_.end()) return std::nullopt;
  return found->second;
}

runorder_job& CycleTable::add_job(std::string_view id, std::uint32_t queue) {
  id_offsets_.push_back(ids_.size());
  ids_.append(id).push_back('\0');
  return jobs.emplace_back(runorder_job{.id = job_key(id), .ncpus = 1, .queue = queue});
}

void CycleTable::set_resource(std::string_view resource, double value) {
  resource_values_.push_back({count(jobs) - 1, name(resource), value});
}

runorder_job& CycleTable::add_alternative(std::uint32_t queue) {
  const std::uint32_t original = count(jobs) - 1;
  const std::size_t end = resource_values_.size();
  std::size_t first = end;
  while (first > 0 && resource_values_[first - 1].job == original) --first;
  for (std::size_t i = first; i < end; ++i) {
    resource_values_.push_back({original + 1, resource_values_[i].name, resource_values_[i].value});
  }
  id_offsets_.push_back(id_offsets_.back());
  runorder_job row = jobs.back();
  row.queue = queue;
  row.flags |= RUNORDER_JOB_ALTERNATIVE;
  return jobs.emplace_back(row);
}

void CycleTable::lay_out_resources() {
  resource_columns_.clear();
  if (instance_ == nullptr || resource_values_.empty()) return;
  const runorder_rules rules = instance_->get_rules(now);
  for (std::uint32_t i = 0; i < rules.site_resource_count; ++i) {
    resource_columns_.push_back(name(rules.site_resources[i]));
  }
  const std::size_t width = resource_columns_.size();
  resource_matrix_.assign(jobs.size() * width, 0);
  for (const ResourceValue& entry : resource_values_) {
    const auto column = static_cast<std::size_t>(std::ranges::find(resource_columns_, entry.name) -
                                                 resource_columns_.begin());
    if (column < width) resource_matrix_[entry.job * width + column] = entry.value;
  }
}

runorder_cycle CycleTable::cycle() {
  lay_out_resources();
  seed_rows_.clear();
  if (usage_seeds) {
    for (const Seed& seed : *usage_seeds) seed_rows_.push_back({seed.share.c_str(), seed.usage});
  }
  return {
      .size = sizeof(runorder_cycle),
      .pool_size = sizeof(runorder_pool),
      .queue_size = sizeof(runorder_queue),
      .job_size = sizeof(runorder_job),
      .now = now,
      .pools = pools.data(),
      .queues = queues.data(),
      .jobs = jobs.data(),
      .pool_count = count(pools),
      .queue_count = count(queues),
      .job_count = count(jobs),
      .resource_count = count(resource_columns_),
      .resource_names = resource_columns_.data(),
      .resource_values = resource_matrix_.data(),
      .job_name = [](void* self,
                     std::uint32_t job) { return static_cast<CycleTable*>(self)->job_id(job); },
      .job_name_context = this,
      .usage_seeds = seed_rows_.data(),
      .usage_seed_count = count(seed_rows_),
      .has_usage_seeds = usage_seeds || usage_as_of ? 1U : 0U,
      .usage_as_of = usage_as_of.value_or(now),
  };
}

}  // namespace runorder::host
