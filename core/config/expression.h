#pragma once

#include <vector>

#include "core/config/variable.h"
#include "core/formula/formula.h"

namespace runorder {

// A formula over a job's numbers.
struct Expression {
  Formula formula;
  std::vector<Variable> inputs;  // one for each of formula.variables()
};

}  // namespace runorder
