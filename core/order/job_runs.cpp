#include "core/order/job_runs.h"

#include <array>
#include <utility>

namespace runorder {
namespace {

// A key that about `wanted` of the keys do not exceed.
JobKey estimate_cut(std::span<const JobKey> keys, std::size_t wanted) {
  constexpr std::size_t most_samples = 256;
  constexpr std::size_t keys_per_sample = 16;
  std::array<JobKey, most_samples> samples;
  const std::size_t count = std::min(most_samples, keys.size() / keys_per_sample);
  // The golden ratio's multiples spread evenly without falling in step with a pattern in the table.
  std::uint32_t fraction = 0;
  for (std::size_t sample = 0; sample < count; ++sample) {
    fraction += 0x9E3779B9;
    samples[sample] = keys[fraction * keys.size() >> 32];
  }
  const std::size_t rank = wanted * count / keys.size();
  std::partial_sort(samples.begin(), samples.begin() + rank + 1, samples.begin() + count);
  return samples[rank];
}

// Few keys move, so the branch predicts well.
std::size_t move_to_front(std::span<JobKey> keys, JobKey cut) {
  std::size_t moved = 0;
  for (JobKey& key : keys) {
    if (key <= cut) [[unlikely]] {
      std::swap(key, keys[moved++]);
    }
  }
  return moved;
}

}  // namespace

void JobRuns::clear(std::size_t most_jobs) {
  count_ = counted_ = 0;
  runs_.clear();
  room_ = most_jobs;
  staged_.make_room(most_jobs);
  run_of_.make_room(most_jobs);
}

std::span<JobKey> JobRuns::count_added() {
  const std::size_t first = std::exchange(counted_, count_);
  if (runs_.size() == 1) {
    runs_[0].end = static_cast<std::uint32_t>(count_);
  } else {
    for (const RunId run : std::span(run_of_.data(), count_).subspan(first)) {
      ++runs_[run].end;
    }
  }
  return staged().subspan(first);
}

void JobRuns::move(std::uint32_t staged_position, RunId run) {
  --runs_[run_of_[staged_position]].end;
  ++runs_[run].end;
  run_of_[staged_position] = run;
}

void JobRuns::distribute(Sorting sorting) {
  sorting_ = sorting;
  varying_bits_ = 0;
  JobKey* const keys = keys_.make_room(room_);
  if (runs_.size() == 1) {
    std::swap(staged_, keys_);
    return;
  }
  std::uint32_t filed = 0;
  for (Run& run : runs_) {
    const std::uint32_t size = run.end;
    run.head = run.sorted_end = run.end = filed;
    filed += size;
  }
  Run* const runs = runs_.data();
  const RunId* run_of = run_of_.data();
  const JobKey first = count_ > 0 ? staged_[0] : 0;
  JobKey varying = 0;
  for (const JobKey key : staged()) {
    varying |= key ^ first;
    JobKey* const place = &keys[runs[*run_of++].end++];
    *place = key;
    // The runs are too many for the hardware to follow each one's growth.
    __builtin_prefetch(place + keys_per_cache_line, 1);
  }
  varying_bits_ = varying;
}

// Most runs are asked for their first job or first few only, so each round sorts a larger part.
void JobRuns::sort_more(Run& run) {
  constexpr std::size_t short_run = 64;
  constexpr std::array<std::size_t, 2> divisors{128, 12};

  const std::span keys(&keys_[run.head], run.end - run.head);
  const std::uint32_t round = run.rounds++;
  std::size_t count = keys.size();
  if (sorting_ == Sorting::lazy && round < divisors.size()) {
    if (count > short_run) {
      count = move_to_front(keys, estimate_cut(keys, count / divisors[round]));
    } else if (round == 0) {
      std::swap(keys.front(), *std::min_element(keys.begin(), keys.end()));
      count = 1;
    }
  }
  sort_keys(keys.first(count), sorting_room());
  run.sorted_end = run.head + static_cast<std::uint32_t>(count);
}

}  // namespace runorder
