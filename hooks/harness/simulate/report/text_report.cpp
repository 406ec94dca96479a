#include <ostream>

#include "hooks/harness/simulate/report/tables.h"
#include "hooks/harness/simulate/report/writers.h"
#include "hooks/harness/text/table.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness::simulate {
namespace {

constexpr std::size_t most_groups_printed = 10;

void print(const FigureTable& figures, std::ostream& out) {
  std::vector<Column> columns;
  for (const std::string& heading : figures.headings) {
    columns.push_back(
        {heading, columns.size() < figures.name_columns ? Align::left : Align::right});
  }
  Table table(columns);
  for (const auto& row : figures.rows) table.add(row);
  table.print(out);
  if (!figures.footnote.empty()) out << figures.footnote << '\n';
}

}  // namespace

void write_text(const Report& report, std::ostream& out) {
  out << printable(report.trace.name + ": " + describe_trace(report.trace)) << '\n';
  for (const std::string& line : caveats(report)) out << printable(line) << '\n';
  out << '\n';
  print(overview_table(report), out);
  for (const FigureTable& table : group_tables(report, most_groups_printed)) {
    out << '\n' << table.title << '\n';
    print(table, out);
  }
}

}  // namespace runorder::harness::simulate
