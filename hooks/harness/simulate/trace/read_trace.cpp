#include "hooks/harness/simulate/trace/read_trace.h"

#include <stdexcept>

#include "hooks/harness/simulate/trace/formats.h"

namespace runorder::harness::simulate {
namespace {

struct Format {
  const char* name;
  bool (*begins)(std::string_view);
  void (*read)(LineReader&, TraceBuilder&);
};

constexpr std::array formats{
    Format{"swf", begins_swf, read_swf},
    Format{"pbs", begins_pbs_log, read_pbs_log},
    Format{"sacct", begins_sacct, read_sacct},
};

}  // namespace

Trace read_trace(const std::string& path, const TraceOptions& options) {
  LineReader lines(path);
  if (lines.at_end()) {
    throw std::runtime_error(lines.name() + ": is empty");
  }
  if (lines.line().find('\0') != std::string_view::npos) {
    lines.fail("this is not plain text; save it as UTF-8, or unpack it");
  }
  for (const Format& format : formats) {
    if (format.begins(lines.line())) {
      TraceBuilder builder(lines, options);
      format.read(lines, builder);
      return builder.finish(format.name);
    }
  }
  lines.fail(
      "this is not the start of an SWF trace, a PBS accounting log, or the output of "
      "`sacct --parsable2` with its header");
}

}  // namespace runorder::harness::simulate
