#pragma once

#include <cstddef>
#include <iosfwd>
#include <limits>

#include "hooks/harness/simulate/report/outcome.h"

namespace runorder::harness::simulate {

void write_text(const Report& report, std::ostream& out);
// With at most `most_groups` of each configuration's queues, and as many shares.
void write_json(const Report& report, std::ostream& out,
                std::size_t most_groups = std::numeric_limits<std::size_t>::max());
// One page that needs no other file.
void write_html(const Report& report, std::ostream& out);
// A CSV row for each job that started.
void write_schedule(const Trace& trace, const Replay& replay, std::ostream& out);

}  // namespace runorder::harness::simulate
