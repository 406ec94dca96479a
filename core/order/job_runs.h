#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/containers/buffer.h"
#include "core/order/keys/key_sort.h"

namespace runorder {

using RunId = std::uint32_t;
inline constexpr RunId no_run = UINT32_MAX;

// Files jobs into runs, and gives each run's jobs in key order, sorting little more than is asked
// for. Use: clear(), add_run() and add(), count_added(), fill in the staged keys, distribute(),
// then front() and pop().
class JobRuns {
 public:
  enum class Sorting : std::uint8_t { lazy, whole };

  void clear(std::size_t most_jobs);
  RunId add_run() {
    runs_.emplace_back();
    return static_cast<RunId>(runs_.size() - 1);
  }
  void add_runs(std::size_t count) { runs_.resize(runs_.size() + count); }
  void add(JobKey key, RunId run) {
    staged_[count_] = key;
    run_of_[count_++] = run;
  }
  // Counts the jobs that were added since the last call, and returns their keys. A store whose
  // address is known late stalls the loads after it on many machines, so add() leaves this out.
  std::span<JobKey> count_added();
  RunId run_of(std::uint32_t staged_position) const { return run_of_[staged_position]; }
  void move(std::uint32_t staged_position, RunId run);
  std::span<JobKey> staged() const { return {staged_.data(), count_}; }
  // As long as staged(), and free for any use until distribute().
  std::span<JobKey> spare_room() { return {keys_.make_room(room_), count_}; }
  void distribute(Sorting sorting);

  // What distribute() has left free.
  SortingRoom sorting_room() const { return {staged_.data(), run_of_.data()}; }
  Sorting sorting() const { return sorting_; }
  // The bits in which some two keys differ. Known only if there are several runs.
  JobKey varying_bits() const { return varying_bits_; }

  std::uint32_t size(RunId run) const { return runs_[run].end - runs_[run].head; }
  // The run must not be empty.
  JobKey front(RunId id) {
    Run& run = runs_[id];
    if (run.head == run.sorted_end) [[unlikely]] {
      sort_more(run);
    }
    return keys_[run.head];
  }
  void pop(RunId run) { ++runs_[run].head; }
  // The key some places behind the front, or the last that is sorted: a hint for prefetching.
  JobKey peek(RunId id, std::uint32_t places) const {
    const JobKey* const key = &keys_[std::min(runs_[id].head + places, runs_[id].sorted_end - 1)];
    __builtin_prefetch(key + keys_per_cache_line);
    return *key;
  }

  std::span<const JobKey> remaining(RunId run) const {
    return {keys_.data() + runs_[run].head, size(run)};
  }
  // Calls shorten(keys), which may rearrange them and returns how many of the first ones stay.
  template <typename Shorten>
  void shorten(RunId id, Shorten shorten) {
    Run& run = runs_[id];
    run.end = run.head + static_cast<std::uint32_t>(shorten(std::span(&keys_[run.head], size(id))));
    run.sorted_end = run.head;
  }

 private:
  struct Run {
    std::uint32_t head = 0;
    std::uint32_t sorted_end = 0;
    std::uint32_t end = 0;
    std::uint32_t rounds = 0;  // of sorting so far
  };

  void sort_more(Run& run);

  Buffer<JobKey> staged_;
  Buffer<RunId> run_of_;
  Buffer<JobKey> keys_;
  std::size_t room_ = 0;
  std::size_t count_ = 0;
  std::size_t counted_ = 0;
  std::vector<Run> runs_;
  Sorting sorting_ = Sorting::lazy;
  JobKey varying_bits_ = 0;
};

}  // namespace runorder
