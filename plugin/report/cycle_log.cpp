#include "plugin/report/cycle_log.h"

#include <fmt/core.h>

#include <string>

namespace runorder {
namespace {

std::string name_of_job(const CycleInput& input, JobIndex job) {
  const char* name = input.job_name ? input.job_name(job) : nullptr;
  return name != nullptr ? name : std::to_string(input.jobs[job].id);
}

}  // namespace

void CycleLog::note(Log& log, Engine& engine, const CycleInput& input, const CycleResult& result) {
  if (!log.wants(LogLevel::warning)) {
    return;
  }
  if (result.malformed_count > 0 && malformed_.admits()) {
    log.write_once(LogLevel::warning,
                   fmt::format("{} malformed job(s) set aside; the first is {}: {}",
                               result.malformed_count, name_of_job(input, result.first_malformed),
                               engine.describe(result.first_malformed)),
                   "malformed job(s) set aside");
  }
  if (result.formula_failures > 0 && formula_.admits()) {
    log.write_once(
        LogLevel::warning,
        fmt::format("the formula has no value for {} job(s), and counts as 0 for them; "
                    "the first is {}; look for a division by zero or an overflow",
                    result.formula_failures, name_of_job(input, result.first_formula_failure)),
        "the formula has no value");
  }
  if (result.clock_behind_seconds > 0 && clock_.admits()) {
    log.write_once(LogLevel::warning,
                   fmt::format("the clock is {} s behind the usage already charged; that time is "
                               "not charged again",
                               result.clock_behind_seconds),
                   "behind the usage already charged");
  }
  if (log.wants(LogLevel::debug)) {
    log.write(LogLevel::debug,
              fmt::format("cycle at {}: {} jobs, {} ordered, {} to start", input.now,
                          input.jobs.size(), result.order.size(), result.started.size()));
  }
}

}  // namespace runorder
