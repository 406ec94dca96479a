#pragma once

#include <cmath>
#include <limits>

// Where Python's arithmetic differs from C++'s. NaN stands for a raised error.
namespace runorder::formula {

inline constexpr double error = std::numeric_limits<double>::quiet_NaN();

// Python raises where C overflows or meets a pole.
inline double unless_overflowed(double result, double first, double second = 0) {
  return std::isinf(result) && std::isfinite(first) && std::isfinite(second) ? error : result;
}

double floor_divide(double dividend, double divisor);
double modulo(double dividend, double divisor);
double power(double base, double exponent);
double logarithm(double number, double base);
double round_to_digits(double number, double digits);
double log_gamma(double number);
double unit_in_last_place(double number);
double is_close(double first, double second);

// These take whole numbers only.
double bit_and(double first, double second);
double bit_or(double first, double second);
double bit_xor(double first, double second);
double shift_left(double number, double bits);
double shift_right(double number, double bits);
double times_power_of_two(double number, double exponent);
double greatest_common_divisor(double first, double second);
double least_common_multiple(double first, double second);
double integer_square_root(double number);
double permutations(double items, double taken);
double combinations(double items, double taken);

}  // namespace runorder::formula
