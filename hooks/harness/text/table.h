#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace runorder::harness {

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::left;
};

// Aligned columns for people. Cells are made printable.
class Table {
 public:
  explicit Table(const std::vector<Column>& columns);

  // One cell for each column.
  void add(const std::vector<std::string>& cells);
  bool empty() const { return rows_ == 1; }
  void print(std::ostream& out) const;

 private:
  std::vector<Align> aligns_;
  std::vector<std::size_t> widths_;
  std::string cells_;  // row by row, the headings first; each cell ends in a line break
  std::size_t rows_ = 0;
};

}  // namespace runorder::harness
