#include "hooks/harness/text/table.h"

#include <algorithm>
#include <ostream>

#include "core/text/utf8.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

// One very long name juts out, rather than widening every row.
constexpr std::size_t widest_column = 48;
constexpr std::size_t gap = 2;

}  // namespace

Table::Table(const std::vector<Column>& columns) : widths_(columns.size()) {
  std::vector<std::string> headings;
  for (const Column& column : columns) {
    aligns_.push_back(column.align);
    headings.push_back(column.heading);
  }
  add(headings);
}

void Table::add(const std::vector<std::string>& cells) {
  for (std::size_t column = 0; column < widths_.size(); ++column) {
    const std::string shown = printable(cells.at(column));
    widths_[column] = std::clamp(utf8::count_characters(shown), widths_[column], widest_column);
    cells_.append(shown).push_back('\n');
  }
  ++rows_;
}

void Table::print(std::ostream& out) const {
  std::string_view rest = cells_;
  std::string line;
  for (std::size_t row = 0; row < rows_; ++row) {
    line.clear();
    for (std::size_t column = 0; column < widths_.size(); ++column) {
      const std::string_view cell = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(cell.size() + 1);
      const std::size_t spare =
          widths_[column] - std::min(widths_[column], utf8::count_characters(cell));
      const std::size_t before = aligns_[column] == Align::right ? spare : 0;
      line.append(before, ' ').append(cell).append(spare - before + gap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out << line << '\n';
  }
}

}  // namespace runorder::harness
