#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "hooks/harness/simulate/report/outcome.h"
#include "hooks/harness/simulate/trace/read_trace.h"

namespace runorder::harness::simulate {

inline constexpr int minute = 60;
inline constexpr const char* easy = "strict_ordering = true; backfill_depth = 1;";

struct SwfJob {
  Time submit = 0;
  Seconds run = 0;
  int ncpus = 1;
  Seconds walltime = -1;
  int user = 1;
  int queue = 1;
};

// Jobs are numbered from 1.
std::string swf_text(std::int64_t ncpus, const std::vector<SwfJob>& jobs);
Trace trace_of(std::string_view text, const TraceOptions& options = {});
inline Trace trace_of(std::int64_t ncpus, const std::vector<SwfJob>& jobs) {
  return trace_of(swf_text(ncpus, jobs));
}

// The text of a file in conf/.
std::string shipped(const std::string& name);

// Replays through the built library.
Outcome outcome_of(const Trace& trace, const std::string& config,
                   const ReplayOptions& options = {});

inline int between(std::mt19937& random, int least, int most) {
  return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
}

}  // namespace runorder::harness::simulate
