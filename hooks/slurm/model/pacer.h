#pragma once

#include <chrono>
#include <cstdint>

namespace runorder::slurm {

// Decides when a pass is due, so that passes take a small, fixed part of the time at any size.
class Pacer {
 public:
  using Duration = std::chrono::steady_clock::duration;
  static constexpr std::chrono::milliseconds shortest_pause{50};

  enum class News {
    none,
    possible,  // Slurm touched some job, as each run of its schedulers does
    certain,   // a job came, started or ended, or nodes or partitions changed
  };

  bool is_due(Duration since_last_pass, News news) const;
  void record_pass(Duration cost, bool was_fruitful);
  void record_failure();

  // These two stay well above the time between passes.
  std::int64_t hold_seconds() const;
  std::int64_t notice_seconds() const;

 private:
  std::int64_t pause_seconds() const;

  Duration pause_ = shortest_pause;
  int patience_ = 1;  // how many pauses possible news waits
};

}  // namespace runorder::slurm
