#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/formula/operations.h"

namespace runorder::formula {

using NodeIndex = std::uint32_t;

struct Node {
  enum class Kind : std::uint8_t { constant, variable, operation };

  Kind kind = Kind::constant;
  double constant = 0;
  std::uint32_t variable = 0;
  Kernel kernel = nullptr;
  std::array<NodeIndex, 3> operands{};  // earlier nodes; the first fills the places not needed
};

// Operations on constants are already worked out, which leaves some nodes unused.
struct ParsedFormula {
  std::vector<Node> nodes;
  NodeIndex result = 0;
  std::vector<std::string> variables;
};

// Throws FormulaError.
ParsedFormula parse(std::string_view text);

}  // namespace runorder::formula
