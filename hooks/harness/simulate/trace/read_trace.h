#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hooks/harness/simulate/trace/trace.h"

namespace runorder::harness::simulate {

// What the user says, which goes before what the trace says.
struct TraceOptions {
  std::optional<std::int64_t> ncpus;
  std::optional<std::string> timezone;
};

// Reads an SWF trace, a PBS accounting log or the output of `sacct --parsable2`, plain or gzipped;
// "-" is stdin. Throws std::runtime_error if no job can be replayed.
Trace read_trace(const std::string& path, const TraceOptions& options);

}  // namespace runorder::harness::simulate
