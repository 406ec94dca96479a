#include "tests/bench/measure.h"

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <cstdlib>
#include <random>

namespace {
std::size_t allocations = 0;
}

void* operator new(std::size_t size) {
  ++allocations;
  void* const memory = std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace runorder::bench {

std::size_t allocation_count() { return allocations; }

std::size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

void Baselines::score_users(const host::CycleTable& table, bool tied) {
  std::mt19937 random(1);
  for (const runorder_job& job : table.jobs) {
    while (scores_.size() <= job.user) {
      scores_.push_back(tied ? 0 : static_cast<double>(random()));
    }
  }
  pointers_.reserve(table.jobs.size());
}

void Baselines::sort(const host::CycleTable& table) {
  pointers_.clear();
  for (const runorder_job& job : table.jobs) {
    pointers_.push_back(&job);
  }
  std::sort(pointers_.begin(), pointers_.end(),
            [scores = scores_.data()](const runorder_job* a, const runorder_job* b) {
              if (scores[a->user] != scores[b->user]) {
                return scores[a->user] < scores[b->user];
              }
              return a->priority != b->priority ? a->priority > b->priority
                                                : a->submit_time < b->submit_time;
            });
  benchmark::DoNotOptimize(pointers_.data());
}

void Baselines::read(const host::CycleTable& table) {
  std::int64_t sum = 0;
  for (const runorder_job& job : table.jobs) {
    sum += job.submit_time + job.walltime_seconds + job.ncpus + job.priority + job.queue +
           job.user + job.state;
  }
  benchmark::DoNotOptimize(sum);
}

}  // namespace runorder::bench
