#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/names.h"
#include "core/model/time.h"

// Pool, Queue and Job are laid out as hosts lay them out, so that a cycle reads the host's tables
// in place. The public header documents their fields; the plugin asserts that the layouts agree.
namespace runorder {

using JobIndex = std::uint32_t;
inline constexpr JobIndex no_job = UINT32_MAX;
inline constexpr std::int64_t unlimited = -1;

struct [[gnu::may_alias]] Pool {
  std::int64_t ncpus = unlimited;
  std::int64_t mem_kb = unlimited;
  std::int64_t ngpus = unlimited;
  Name name = no_name;
  std::uint32_t reserved = 0;
};

struct [[gnu::may_alias]] Queue {
  static constexpr std::uint32_t stopped = 1;
  static constexpr std::int32_t unset_depth = -1;

  Name name = no_name;
  std::uint32_t pool = 0;
  std::int32_t priority = 0;
  std::int32_t backfill_depth = unset_depth;
  std::uint32_t flags = 0;
};

enum class JobState : std::uint32_t { queued, running, held, finished, blocked };

struct [[gnu::may_alias]] Job {
  static constexpr std::uint32_t has_charge = 1;
  static constexpr std::uint32_t unvouched = 2;
  static constexpr std::uint32_t alternative = 4;
  static constexpr std::uint32_t reject = 8;

  std::uint64_t id = 0;
  Time submit_time = 0;
  Time eligible_time = 0;
  Time start_time = 0;
  Time end_time = 0;
  Seconds walltime_seconds = 0;
  Seconds cput_seconds = 0;
  std::int64_t mem_kb = 0;
  double charge = 0;
  std::int32_t ncpus = 1;
  std::int32_t ngpus = 0;
  std::int32_t priority = 0;
  std::uint32_t qos_priority = 0;
  std::uint32_t submit_rank = 0;
  std::uint32_t queue = 0;
  Name user = no_name;
  Name group = no_name;
  Name account = no_name;
  Name share = no_name;
  JobState state = JobState::queued;
  std::uint32_t flags = 0;
};

// A view of a host's array, whose rows are longer than ours if the host is newer.
template <typename Row>
class Table {
 public:
  Table() = default;
  Table(const void* rows, std::uint32_t count, std::size_t row_size)
      : rows_(static_cast<const std::byte*>(rows)), row_size_(row_size), count_(count) {}
  explicit Table(std::span<const Row> rows)
      : Table(rows.data(), static_cast<std::uint32_t>(rows.size()), sizeof(Row)) {}

  const Row& operator[](std::size_t index) const {
    return *reinterpret_cast<const Row*>(rows_ + index * row_size_);
  }
  std::uint32_t size() const { return count_; }
  // For a pass in order: the hardware's own prefetching starts afresh at every page.
  void read_ahead_of(std::size_t index) const {
    constexpr std::uintptr_t distance = 2048;
    constexpr std::uintptr_t cache_line = 64;
    const auto ahead = reinterpret_cast<std::uintptr_t>(&(*this)[index]) + distance;
    __builtin_prefetch(reinterpret_cast<const void*>(ahead));
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + cache_line));
  }

 private:
  const std::byte* rows_ = nullptr;
  std::size_t row_size_ = sizeof(Row);
  std::uint32_t count_ = 0;
};

struct UsageSeeds {
  struct Entry {
    std::string share;
    double usage = 0;
  };
  std::vector<Entry> entries;
  Time as_of = 0;
};

struct CycleInput {
  Time now = 0;
  Table<Pool> pools;
  Table<Queue> queues;
  Table<Job> jobs;
  std::span<const Name> resource_names;
  const double* resource_values = nullptr;        // one row of resource_names.size() per job
  std::function<const char*(JobIndex)> job_name;  // may be empty, and may return null
  std::optional<UsageSeeds> usage_seeds;
};

}  // namespace runorder
