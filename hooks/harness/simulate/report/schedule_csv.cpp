#include <fmt/core.h>

#include <ostream>

#include "hooks/harness/simulate/report/writers.h"

namespace runorder::harness::simulate {
namespace {

// A spreadsheet would run such a cell. SWF's -1 for "unknown" is harmless, and stays as it is.
bool looks_like_formula(std::string_view text) {
  const bool is_negative_integer =
      text.starts_with('-') && text.size() > 1 &&
      text.find_first_not_of("0123456789", 1) == std::string_view::npos;
  const std::size_t first = text.find_first_not_of(" \t\r");
  return !is_negative_integer && first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

std::string cell(const std::string& text) {
  std::string safe = looks_like_formula(text) ? "'" + text : text;
  if (safe.find_first_of(",;\"\t\r\n") == std::string::npos) return safe;
  std::string quoted = "\"";
  for (const char c : safe) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

void write_schedule(const Trace& trace, const Replay& replay, std::ostream& out) {
  out << "id,submit,start,end,ncpus,user,queue\n";
  for (std::size_t index = 0; index < trace.jobs.size(); ++index) {
    const TraceJob& job = trace.jobs[index];
    const Time start = replay.starts[index];
    if (start == never) continue;
    out << fmt::format("{},{},{},{},{},{},{}\n", cell(job.id), job.submit, start, start + job.run,
                       job.ncpus, cell(trace.names[job.user]), cell(trace.queues[job.queue]));
  }
}

}  // namespace runorder::harness::simulate
