#pragma once

#include <algorithm>
#include <ctime>
#include <functional>
#include <vector>

#include "hooks/common/cycle_table.h"

namespace runorder::bench {

// CPU time, which other programs on the machine disturb far less than the clock's.
inline double cpu_seconds_of(const std::function<void()>& work) {
  const auto read = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  const double start = read();
  work();
  return read() - start;
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// What a host would do at the least, were it to order the jobs itself.
class Baselines {
 public:
  // One std::sort of pointers to the jobs, by share score, priority and queue time.
  void sort(const host::CycleTable& table);
  // One pass that reads what any order depends on.
  static void read(const host::CycleTable& table);
  // Gives each user a score; all the same one if the jobs are meant to tie.
  void score_users(const host::CycleTable& table, bool tied);

 private:
  std::vector<double> scores_;
  std::vector<const runorder_job*> pointers_;
};

// The bytes that the process has allocated, and the calls that it has made to operator new.
std::size_t heap_bytes();
std::size_t allocation_count();

}  // namespace runorder::bench
