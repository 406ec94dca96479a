#pragma once

#include <runorder.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace runorder::host {

class Instance;

inline bool is_alternative(const runorder_job& job) {
  return (job.flags & RUNORDER_JOB_ALTERNATIVE) != 0;
}

// One cycle's input, with the texts behind its handles. It is what a snapshot file holds.
class CycleTable {
 public:
  struct Seed {
    std::string share;
    double usage = 0;
  };
  struct ResourceValue {
    std::uint32_t job = 0;
    runorder_name name = 0;
    double value = 0;
  };

  // A table to write or inspect, but not to run: it numbers the names itself.
  CycleTable() = default;
  // A table for that instance, which must outlive it.
  explicit CycleTable(Instance& instance) : instance_(&instance) {}
  CycleTable(CycleTable&&) = default;
  CycleTable& operator=(CycleTable&&) = default;

  // Empties the table for the next cycle, but keeps the names and the memory.
  void clear();

  // Registers a text the first time that it is seen. "" is 0.
  runorder_name name(std::string_view text);
  std::string_view text_of(runorder_name name) const;

  // These two return the new index.
  std::uint32_t add_pool(std::string_view pool, std::int64_t ncpus,
                         std::int64_t mem_kb = RUNORDER_UNLIMITED,
                         std::int64_t ngpus = RUNORDER_UNLIMITED);
  std::uint32_t add_queue(std::string_view queue, std::uint32_t pool = 0,
                          std::int32_t priority = 0);
  std::optional<std::uint32_t> find_queue(std::string_view queue) const;

  // A queued job of one CPU, keyed by job_key(id), to fill in before the next one is added.
  runorder_job& add_job(std::string_view id, std::uint32_t queue);
  // Sets a site resource of the last job.
  void set_resource(std::string_view resource, double value);
  // Repeats the last job, with its resources, in a further queue.
  runorder_job& add_alternative(std::uint32_t queue);

  const char* job_id(std::uint32_t job) const { return ids_.data() + id_offsets_[job]; }
  // The row after `row` and the alternative rows that follow it.
  std::uint32_t next_job(std::uint32_t row) const {
    ++row;
    while (row < jobs.size() && is_alternative(jobs[row])) ++row;
    return row;
  }
  std::string_view queue_of(std::uint32_t job) const {
    return text_of(queues.at(jobs[job].queue).name);
  }
  // In the order of the jobs.
  const std::vector<ResourceValue>& resource_values() const { return resource_values_; }

  // What to pass to the instance, with the site resources that its rules use. It points into the
  // table: neither grow nor move that until the last call about the cycle.
  runorder_cycle cycle();

  std::int64_t now = 0;
  // Change rows freely, but add them through the functions above.
  std::vector<runorder_pool> pools;
  std::vector<runorder_queue> queues;
  std::vector<runorder_job> jobs;
  std::optional<std::vector<Seed>> usage_seeds;
  std::optional<std::int64_t> usage_as_of;  // by default, now

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void lay_out_resources();

  Instance* instance_ = nullptr;
  std::unordered_map<std::string, runorder_name, TextHash, std::equal_to<>> names_;
  std::unordered_map<runorder_name, std::string_view> texts_;  // views of the keys of names_
  std::unordered_map<std::string_view, std::uint32_t> queue_indexes_;
  std::string ids_;  // each ends in NUL
  std::vector<std::size_t> id_offsets_;
  std::vector<ResourceValue> resource_values_;
  std::vector<runorder_name> resource_columns_;
  std::vector<double> resource_matrix_;
  std::vector<runorder_usage_seed> seed_rows_;
};

}  // namespace runorder::host
