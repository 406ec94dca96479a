#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "core/engine.h"

namespace runorder {

// How the instance is doing, apart from its cycles.
struct Health {
  std::optional<bool> ledger_ok;  // unset without a ledger
  bool config_ok = true;          // false after a failed reload
};

// What an instance has seen, and its text in Prometheus's exposition format.
class Metrics {
 public:
  void count_cycle(std::chrono::duration<double> duration);
  // Takes time in proportion to the jobs, so it is left until a save.
  void take_result(const CycleResult& result);
  void count_failure() noexcept { ++failed_calls_; }

  std::string text(const Engine& engine, Time now, Health health) const;

  static constexpr std::array bucket_seconds{0.0001, 0.001, 0.01, 0.1, 1.0, 10.0};

 private:
  std::array<std::uint64_t, bucket_seconds.size()> cycles_within_{};
  std::uint64_t cycles_ = 0;
  double total_seconds_ = 0;
  double last_seconds_ = 0;
  std::uint64_t failed_calls_ = 0;
  std::array<std::uint32_t, reason_count> jobs_by_reason_{};
  Period period_ = Period::prime;
};

}  // namespace runorder
