#include "core/formula/arithmetic.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <functional>
#include <numeric>

namespace runorder::formula {
namespace {

// Beyond this, scaling any double by a power of two gives 0 or overflows.
constexpr double widest_exponent = 2200;

std::int64_t integer(double number) { return static_cast<std::int64_t>(number); }

bool is_whole(double number, double bound = 0x1p63) {
  return std::abs(number) < bound && static_cast<double>(integer(number)) == number;
}

// Then a quotient cannot round up to a whole number, and the slow fmod is not needed.
bool divides_exactly(double dividend, double divisor) {
  return is_whole(dividend, 0x1p52) && is_whole(divisor, 0x1p52);
}

template <typename Operation>
double on_integers(double first, double second, Operation operation) {
  return is_whole(first) && is_whole(second)
             ? static_cast<double>(operation(integer(first), integer(second)))
             : error;
}

bool are_counts(double first, double second) {
  return is_whole(first) && is_whole(second) && first >= 0 && second >= 0;
}

}  // namespace

double modulo(double dividend, double divisor) {
  if (divisor == 0) {
    return error;
  }
  if (divides_exactly(dividend, divisor)) {
    return dividend - std::floor(dividend / divisor) * divisor;
  }
  const double rest = std::fmod(dividend, divisor);
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

double floor_divide(double dividend, double divisor) {
  if (divisor == 0) {
    return error;
  }
  if (divides_exactly(dividend, divisor)) {
    return std::floor(dividend / divisor);
  }
  // 1 // 0.1 is 9, although 1 / 0.1 rounds to 10.
  const double rest = std::fmod(dividend, divisor);
  const double toward_zero = std::nearbyint((dividend - rest) / divisor);
  return rest != 0 && (rest < 0) != (divisor < 0) ? toward_zero - 1 : toward_zero;
}

double power(double base, double exponent) {
  return unless_overflowed(exponent == 2 ? base * base : std::pow(base, exponent), base, exponent);
}

double logarithm(double number, double base) {
  return number <= 0 || base <= 0 || base == 1 ? error : std::log(number) / std::log(base);
}

double round_to_digits(double number, double digits) {
  constexpr int most_digits = 330;  // of any double, on either side of the point
  if (!is_whole(digits)) {
    return error;
  }
  if (!std::isfinite(number) || digits > most_digits) {
    return number;
  }
  if (digits < 0) {
    return unless_overflowed(number - std::remainder(number, std::pow(10.0, -digits)), number);
  }
  // Through decimal text, since scaling would round twice: round(2.675, 2) is 2.67.
  std::array<char, std::size_t{2} * most_digits> text{};
  const auto written = std::to_chars(text.data(), text.data() + text.size(), number,
                                     std::chars_format::fixed, static_cast<int>(digits));
  double rounded = 0;
  std::from_chars(text.data(), written.ptr, rounded);
  return rounded;
}

double log_gamma(double number) {
  int sign = 0;  // std::lgamma would write it to a global of the host's
  return unless_overflowed(::lgamma_r(number, &sign), number);
}

double unit_in_last_place(double number) {
  const double size = std::abs(number);
  const double above = std::nextafter(size, std::numeric_limits<double>::infinity());
  if (std::isinf(size)) {
    return size;
  }
  return std::isinf(above) ? size - std::nextafter(size, 0.0) : above - size;
}

double is_close(double first, double second) {
  const double tolerance = 1e-9 * std::max(std::abs(first), std::abs(second));
  return first == second || (std::isfinite(tolerance) && std::abs(first - second) <= tolerance) ? 1
                                                                                                : 0;
}

double bit_and(double first, double second) { return on_integers(first, second, std::bit_and{}); }
double bit_or(double first, double second) { return on_integers(first, second, std::bit_or{}); }
double bit_xor(double first, double second) { return on_integers(first, second, std::bit_xor{}); }

double times_power_of_two(double number, double exponent) {
  if (!is_whole(exponent)) {
    return error;
  }
  const auto bounded = static_cast<int>(std::clamp(exponent, -widest_exponent, widest_exponent));
  return unless_overflowed(std::ldexp(number, bounded), number);
}

double shift_left(double number, double bits) {
  return is_whole(number) && bits >= 0 ? times_power_of_two(number, bits) : error;
}

double shift_right(double number, double bits) {
  if (bits < 0) {
    return error;
  }
  return on_integers(number, bits, [](std::int64_t value, std::int64_t count) {
    return value >> std::min<std::int64_t>(count, std::numeric_limits<std::int64_t>::digits);
  });
}

double greatest_common_divisor(double first, double second) {
  return on_integers(first, second, std::gcd<std::int64_t, std::int64_t>);
}

double least_common_multiple(double first, double second) {
  const double divisor = greatest_common_divisor(first, second);
  return divisor == 0 ? 0 : std::abs(first / divisor * second);
}

double integer_square_root(double number) {
  if (!are_counts(number, 0)) {
    return error;
  }
  const auto root = static_cast<std::uint64_t>(std::sqrt(number));
  return static_cast<double>(root * root > static_cast<std::uint64_t>(number) ? root - 1 : root);
}

// Both loops overflow, and so end, within about a thousand turns.
double permutations(double items, double taken) {
  if (!are_counts(items, taken)) {
    return error;
  }
  double product = taken > items ? 0 : 1;
  for (std::int64_t turn = 0; turn < integer(taken) && std::isnormal(product); ++turn) {
    product *= items - static_cast<double>(turn);
  }
  return unless_overflowed(product, items);
}

double combinations(double items, double taken) {
  if (!are_counts(items, taken)) {
    return error;
  }
  const std::int64_t turns = integer(std::min(taken, items - taken));
  double product = taken > items ? 0 : 1;
  for (std::int64_t turn = 0; turn < turns && std::isfinite(product); ++turn) {
    product = product * (items - static_cast<double>(turn)) / static_cast<double>(turn + 1);
  }
  return unless_overflowed(std::nearbyint(product), items);
}

}  // namespace runorder::formula
