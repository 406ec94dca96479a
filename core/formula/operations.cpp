#include "core/formula/operations.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numbers>

#include "core/formula/arithmetic.h"

namespace runorder::formula {
namespace {

using Unary = double (*)(double);
using Binary = double (*)(double, double);

template <Unary Operation>
void unary(double* __restrict result, const double* first, const double* /*second*/,
           const double* /*third*/, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    result[row] = Operation(first[row]);
  }
}

template <Binary Operation>
void binary(double* __restrict result, const double* first, const double* second,
            const double* /*third*/, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    result[row] = Operation(first[row], second[row]);
  }
}

void conditional(double* __restrict result, const double* first, const double* second,
                 const double* third, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    const double if_true = second[row];
    const double if_false = third[row];
    const double taken = first[row] != 0 ? if_true : if_false;
    result[row] = std::isnan(first[row]) ? error : taken;
  }
}

// For an operation that would not pass NaN on by itself.
template <Binary Operation>
double strict(double x, double y) {
  return std::isunordered(x, y) ? error : Operation(x, y);
}

template <Unary Operation>
double in_range(double x) {
  return unless_overflowed(Operation(x), x);
}

// Python's result is an int, which cannot be infinite.
template <Unary Rounding>
double to_integer(double x) {
  return std::isfinite(x) ? Rounding(x) + 0.0 : error;
}

template <typename Comparison>
double compare(double x, double y) {
  const double truth = Comparison{}(x, y) ? 1 : 0;
  return std::isunordered(x, y) ? error : truth;
}

double same(double x) { return x; }
double negate(double x) { return -x; }
double invert(double x) { return bit_xor(x, -1); }
double logical_not(double x) { return compare<std::equal_to<>>(x, 0); }
double truth(double x) { return compare<std::not_equal_to<>>(x, 0); }
double is_finite(double x) { return compare<std::less<>>(std::abs(x), HUGE_VAL); }
double is_infinite(double x) { return compare<std::equal_to<>>(std::abs(x), HUGE_VAL); }
double is_nan(double x) { return compare<std::not_equal_to<>>(x, x); }
double degrees(double x) { return x * (180 / std::numbers::pi); }
double radians(double x) { return x * (std::numbers::pi / 180); }
double factorial(double x) { return permutations(x, x); }
double whole_size(double x) { return greatest_common_divisor(x, 0); }

double add(double x, double y) { return x + y; }
double subtract(double x, double y) { return x - y; }
double multiply(double x, double y) { return x * y; }
double divide(double x, double y) { return x / (y == 0 ? error : y); }
double logical_or(double x, double y) { return x != 0 ? x : y; }
double logical_and(double x, double y) { return std::abs(x) > 0 ? y : x; }
double smaller(double x, double y) { return std::min(x, y); }
double larger(double x, double y) { return std::max(x, y); }

template <Unary Operation>
constexpr Function math(std::string_view name) {
  return {name, unary<in_range<Operation>>};
}

template <Binary Operation>
constexpr Function math_of_two(std::string_view name) {
  return {name, nullptr, binary<strict<Operation>>};
}

constexpr std::array prefix_operators{
    Operator{"not", Precedence::logical_not, unary<logical_not>},
    Operator{"+", Precedence::sign, unary<same>},
    Operator{"-", Precedence::sign, unary<negate>},
    Operator{"~", Precedence::sign, unary<invert>},
};

constexpr std::array infix_operators{
    Operator{"or", Precedence::logical_or, binary<logical_or>},
    Operator{"and", Precedence::logical_and, binary<logical_and>},
    Operator{"<", Precedence::comparison, binary<compare<std::less<>>>},
    Operator{"<=", Precedence::comparison, binary<compare<std::less_equal<>>>},
    Operator{">", Precedence::comparison, binary<compare<std::greater<>>>},
    Operator{">=", Precedence::comparison, binary<compare<std::greater_equal<>>>},
    Operator{"==", Precedence::comparison, binary<compare<std::equal_to<>>>},
    Operator{"!=", Precedence::comparison, binary<compare<std::not_equal_to<>>>},
    Operator{"|", Precedence::bit_or, binary<bit_or>},
    Operator{"^", Precedence::bit_xor, binary<bit_xor>},
    Operator{"&", Precedence::bit_and, binary<bit_and>},
    Operator{"<<", Precedence::shift, binary<shift_left>},
    Operator{">>", Precedence::shift, binary<shift_right>},
    Operator{"+", Precedence::sum, binary<add>},
    Operator{"-", Precedence::sum, binary<subtract>},
    Operator{"*", Precedence::product, binary<multiply>},
    Operator{"/", Precedence::product, binary<divide>},
    Operator{"//", Precedence::product, binary<floor_divide>},
    Operator{"%", Precedence::product, binary<modulo>},
    Operator{"**", Precedence::power, binary<strict<power>>},
};

constexpr std::array functions{
    Function{"min", nullptr, binary<strict<smaller>>, MoreArguments::folded_or_listed},
    Function{"max", nullptr, binary<strict<larger>>, MoreArguments::folded_or_listed},
    Function{"sum", nullptr, binary<add>, MoreArguments::only_listed},
    Function{"prod", nullptr, binary<multiply>, MoreArguments::only_listed},
    Function{"abs", unary<::fabs>},
    Function{"fabs", unary<::fabs>},
    Function{"float", unary<same>},
    Function{"bool", unary<truth>},
    Function{"int", unary<to_integer<::trunc>>},
    Function{"trunc", unary<to_integer<::trunc>>},
    Function{"floor", unary<to_integer<::floor>>},
    Function{"ceil", unary<to_integer<::ceil>>},
    Function{"round", unary<to_integer<::nearbyint>>, binary<round_to_digits>},
    Function{"log", unary<in_range<::log>>, binary<logarithm>},
    Function{"hypot", unary<::fabs>, binary<strict<::hypot>>, MoreArguments::folded},
    Function{"gcd", unary<whole_size>, binary<greatest_common_divisor>, MoreArguments::folded},
    Function{"lcm", unary<whole_size>, binary<least_common_multiple>, MoreArguments::folded},
    Function{"perm", unary<factorial>, binary<permutations>},
    Function{"factorial", unary<factorial>},
    Function{"isqrt", unary<integer_square_root>},
    Function{"isfinite", unary<is_finite>},
    Function{"isinf", unary<is_infinite>},
    Function{"isnan", unary<is_nan>},
    Function{"degrees", unary<degrees>},
    Function{"radians", unary<radians>},
    Function{"lgamma", unary<log_gamma>},
    Function{"ulp", unary<unit_in_last_place>},
    math<::acos>("acos"),
    math<::acosh>("acosh"),
    math<::asin>("asin"),
    math<::asinh>("asinh"),
    math<::atan>("atan"),
    math<::atanh>("atanh"),
    math<::cbrt>("cbrt"),
    math<::cos>("cos"),
    math<::cosh>("cosh"),
    math<::erf>("erf"),
    math<::erfc>("erfc"),
    math<::exp>("exp"),
    math<::exp2>("exp2"),
    math<::expm1>("expm1"),
    math<::tgamma>("gamma"),
    math<::log10>("log10"),
    math<::log1p>("log1p"),
    math<::log2>("log2"),
    math<::sin>("sin"),
    math<::sinh>("sinh"),
    math<::sqrt>("sqrt"),
    math<::tan>("tan"),
    math<::tanh>("tanh"),
    math_of_two<::atan2>("atan2"),
    math_of_two<combinations>("comb"),
    math_of_two<::copysign>("copysign"),
    math_of_two<::fmod>("fmod"),
    math_of_two<is_close>("isclose"),
    math_of_two<times_power_of_two>("ldexp"),
    math_of_two<::nextafter>("nextafter"),
    math_of_two<power>("pow"),
    math_of_two<::remainder>("remainder"),
};

struct Constant {
  std::string_view name;
  double value;
};

constexpr std::array constants{
    Constant{"pi", std::numbers::pi},
    Constant{"tau", 2 * std::numbers::pi},
    Constant{"e", std::numbers::e},
    Constant{"inf", HUGE_VAL},
    Constant{"nan", error},
    Constant{"True", 1},
    Constant{"False", 0},
};

template <typename Entry, std::size_t Size>
const Entry* find_in(const std::array<Entry, Size>& table, std::string_view Entry::*key,
                     std::string_view name) {
  const auto* entry = std::ranges::find(table, name, key);
  return entry == table.end() ? nullptr : entry;
}

}  // namespace

const Operator* find_prefix_operator(std::string_view symbol) {
  return find_in(prefix_operators, &Operator::symbol, symbol);
}

const Operator* find_infix_operator(std::string_view symbol) {
  return find_in(infix_operators, &Operator::symbol, symbol);
}

const Function* find_function(std::string_view name) {
  return find_in(functions, &Function::name, name);
}

std::optional<double> find_constant(std::string_view name) {
  const Constant* constant = find_in(constants, &Constant::name, name);
  return constant == nullptr ? std::nullopt : std::optional{constant->value};
}

Kernel conditional_kernel() { return conditional; }

}  // namespace runorder::formula
