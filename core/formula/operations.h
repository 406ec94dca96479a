#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// Python's operators and functions over columns of numbers. NaN stands for a raised error: it
// spreads to the result, except from an operand that Python would not have evaluated.
namespace runorder::formula {

// Reads as many columns as it has operands. `result` is none of them.
using Kernel = void (*)(double* result, const double* first, const double* second,
                        const double* third, std::size_t rows);

enum class Precedence : std::uint8_t {
  logical_or,
  logical_and,
  logical_not,
  comparison,
  bit_or,
  bit_xor,
  bit_and,
  shift,
  sum,
  product,
  sign,
  power,
};

struct Operator {
  std::string_view symbol;
  Precedence precedence;
  Kernel kernel;
};

const Operator* find_prefix_operator(std::string_view symbol);
const Operator* find_infix_operator(std::string_view symbol);

enum class MoreArguments : std::uint8_t { refused, folded, folded_or_listed, only_listed };

struct Function {
  std::string_view name;
  Kernel of_one = nullptr;
  Kernel of_two = nullptr;
  MoreArguments more = MoreArguments::refused;  // folding applies of_two from left to right
};

const Function* find_function(std::string_view name);
std::optional<double> find_constant(std::string_view name);

// `second if first else third`
Kernel conditional_kernel();

}  // namespace runorder::formula
