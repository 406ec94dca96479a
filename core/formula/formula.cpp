#include "core/formula/formula.h"

#include <algorithm>
#include <optional>

#include "core/formula/parser.h"

namespace runorder {
namespace {

using formula::Node;
using formula::NodeIndex;

// One of the caller's columns, or a block of the scratch space.
struct Column {
  bool is_variable = false;
  std::size_t index = 0;
};

struct Step {
  std::size_t block = 0;             // takes the result
  formula::Kernel kernel = nullptr;  // if null, the result is `constant`
  std::array<Column, 3> operands{};
  double constant = 0;
};

// For each node, the last one that reads it; nothing if the result does not need it.
std::vector<std::optional<std::size_t>> last_readers(const formula::ParsedFormula& parsed) {
  std::vector<std::optional<std::size_t>> readers(parsed.nodes.size());
  readers[parsed.result] = parsed.nodes.size();
  for (std::size_t at = parsed.nodes.size(); at-- > 0;) {
    if (readers[at] && parsed.nodes[at].kind == Node::Kind::operation) {
      for (const NodeIndex operand : parsed.nodes[at].operands) {
        readers[operand] = readers[operand].value_or(at);
      }
    }
  }
  return readers;
}

}  // namespace

struct Formula::Program {
  explicit Program(std::string_view source);

  std::string text;
  std::vector<std::string> variables;
  std::vector<Step> steps;
  Column result;
  std::size_t blocks = 0;
};

// A block is used again once its value has been read, so the scratch space stays in the cache.
Formula::Program::Program(std::string_view source) {
  formula::ParsedFormula parsed = formula::parse(source);
  text = source;
  variables = std::move(parsed.variables);
  auto readers = last_readers(parsed);
  std::vector<Column> columns(parsed.nodes.size());
  std::vector<std::size_t> free_blocks;
  for (std::size_t at = 0; at < parsed.nodes.size(); ++at) {
    const Node& node = parsed.nodes[at];
    if (node.kind == Node::Kind::variable || !readers[at]) {
      columns[at] = {true, node.variable};
      continue;
    }
    if (free_blocks.empty()) {
      free_blocks.push_back(blocks++);
    }
    Step step{free_blocks.back(), node.kernel, {}, node.constant};
    free_blocks.pop_back();
    columns[at] = {false, step.block};
    for (std::size_t place = 0; node.kernel != nullptr && place < node.operands.size(); ++place) {
      const NodeIndex operand = node.operands.at(place);
      step.operands.at(place) = columns[operand];
      if (!columns[operand].is_variable && readers[operand] == at) {
        free_blocks.push_back(columns[operand].index);
        readers[operand].reset();
      }
    }
    steps.push_back(step);
  }
  result = columns[parsed.result];
}

Formula::Formula() : Formula("0") {}

Formula::Formula(std::string_view text) : program_(std::make_shared<Program>(text)) {}

const std::string& Formula::text() const { return program_->text; }

std::span<const std::string> Formula::variables() const { return program_->variables; }

void Formula::evaluate(std::span<const double* const> columns, std::span<double> results,
                       std::vector<double>& scratch) const {
  scratch.resize(std::max(scratch.size(), program_->blocks * max_rows));
  const std::size_t rows = results.size();
  const auto block = [&](std::size_t index) { return scratch.data() + index * max_rows; };
  const auto values = [&](Column column) -> const double* {
    return column.is_variable ? columns[column.index] : block(column.index);
  };
  for (const Step& step : program_->steps) {
    if (step.kernel == nullptr) {
      std::fill_n(block(step.block), rows, step.constant);
    } else {
      step.kernel(block(step.block), values(step.operands[0]), values(step.operands[1]),
                  values(step.operands[2]), rows);
    }
  }
  // Adding zero turns -0 into 0, which Python holds equal but whose bits would sort apart.
  std::transform(values(program_->result), values(program_->result) + rows, results.begin(),
                 [](double value) { return value + 0.0; });
}

}  // namespace runorder
