#pragma once

#include <string_view>

#include "hooks/harness/simulate/trace/line_reader.h"
#include "hooks/harness/simulate/trace/trace_builder.h"

// For each format: whether a file that begins with a line is in it, and its reader.
namespace runorder::harness::simulate {

bool begins_swf(std::string_view line);
void read_swf(LineReader& lines, TraceBuilder& trace);

bool begins_pbs_log(std::string_view line);
void read_pbs_log(LineReader& lines, TraceBuilder& trace);

bool begins_sacct(std::string_view line);
void read_sacct(LineReader& lines, TraceBuilder& trace);

}  // namespace runorder::harness::simulate
