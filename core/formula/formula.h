#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace runorder {

class FormulaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An arithmetic expression in Python's syntax and with Python's results, as OpenPBS evaluates one.
class Formula {
 public:
  static constexpr std::size_t max_rows = 128;
  static constexpr std::size_t max_text_bytes = 16384;

  Formula();                                // the constant 0
  explicit Formula(std::string_view text);  // throws FormulaError

  const std::string& text() const;
  // The names that it reads, each once.
  std::span<const std::string> variables() const;

  // Evaluates up to max_rows rows at once: columns[v][row] is variable v. A row on which Python
  // would raise an error gets NaN. `scratch` only grows, so a warm call allocates nothing.
  void evaluate(std::span<const double* const> columns, std::span<double> results,
                std::vector<double>& scratch) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace runorder
