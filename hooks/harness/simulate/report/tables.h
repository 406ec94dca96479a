#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hooks/harness/simulate/report/outcome.h"

// A report in words and rounded figures, for the terminal and the page alike.
namespace runorder::harness::simulate {

struct FigureTable {
  std::string title;
  std::size_t name_columns = 1;  // figures follow them
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
  std::string footnote;
};

// Jobs, CPUs and start, in one line.
std::string describe_trace(const Trace& trace);
// Skipped records, assumptions, and jobs that never started.
std::vector<std::string> caveats(const Report& report);

// A column for each configuration.
FigureTable overview_table(const Report& report);
// By queue, then by share, each for its `most_groups` heaviest.
std::vector<FigureTable> group_tables(const Report& report, std::size_t most_groups);

std::string format_duration(double seconds);
std::string format_slowdown(double slowdown);
std::string format_percent(double fraction);

}  // namespace runorder::harness::simulate
