#include "core/formula/formula.h"

#include <array>
#include <cmath>
#include <map>

#include "core/model/limits.h"
#include "tests/config/loading.h"

namespace runorder {
namespace {

constexpr double raises = NAN;

struct Case {
  std::string_view text;
  double value;
};

// The values are those of CPython 3.11, with x = 7, y = 3, z = 0 and math's names imported.
constexpr auto python_cases = std::to_array<Case>({
    {"x + y * 2", 13.0},
    {"x / y", 2.3333333333333335},
    {"7 / 2", 3.5},
    {"-2 ** 2", -4.0},
    {"2 ** 3 ** 2", 512.0},
    {"2 ** -y", 0.125},
    {"-x ** y", -343.0},
    {"(-x) ** y", -343.0},
    {"(-x) ** 0.5", raises},
    {"z ** -1", raises},
    {"z ** z", 1.0},
    {"10.0 ** (x * 100)", raises},
    {"-x % y", 2.0},
    {"x % -y", -2.0},
    {"x // y", 2.0},
    {"-x // y", -3.0},
    {"-7.5 // y", -3.0},
    {"-7.5 % y", 1.5},
    {"1 // 0.1", 9.0},
    {"1 % 0.1", 0.09999999999999995},
    {"x % z", raises},
    {"x // z", raises},
    {"x / z", raises},
    {"x - y - 1", 3.0},
    {"x / y / 2", 1.1666666666666667},
    {"- - x", 7.0},
    {"+x", 7.0},
    {"z < y < x", 1.0},
    {"z < x < y", 0.0},
    {"x == 7 != y", 1.0},
    {"(z < y) < 1", 0.0},
    {"x >= 7 <= y", 0.0},
    {"x < y < 1 / z", 0.0},
    {"y < x < 1 / z", raises},
    {"x and y", 3.0},
    {"z and y", 0.0},
    {"z or y", 3.0},
    {"x or y", 7.0},
    {"z and 1 / z", 0.0},
    {"x or 1 / z", 7.0},
    {"1 / z or x", raises},
    {"x and 1 / z", raises},
    {"not x", 0.0},
    {"not z", 1.0},
    {"not x == y", 1.0},
    {"not 1 / z", raises},
    {"not z and z or y", 3.0},
    {"x if z else y", 3.0},
    {"x if y else 1 / z", 7.0},
    {"1 / z if z else x", 7.0},
    {"1 / z if x else y", raises},
    {"x if 1 / z else y", raises},
    {"1 if z else 2 if z else 3", 3.0},
    {"1if x else 2", 1.0},
    {"(1 / z) ** 0", raises},
    {"1 ** (1 / z)", raises},
    {"0 * (1 / z)", raises},
    {"min(x, y)", 3.0},
    {"max(x, y, 9,)", 9.0},
    {"min([x, y])", 3.0},
    {"max([y])", 3.0},
    {"min(x, 1 / z)", raises},
    {"max(1 / z, x)", raises},
    {"sum([x, y, 1])", 11.0},
    {"prod([x, y])", 21.0},
    {"abs(-x)", 7.0},
    {"round(2.5)", 2.0},
    {"round(x / 2)", 4.0},
    {"round(2.675, 2)", 2.67},
    {"round(x / y, y)", 2.333},
    {"round(1250, -2)", 1200.0},
    {"round(x, 0.5)", raises},
    {"int(-x / 2)", -3.0},
    {"int(inf)", raises},
    {"float(x)", 7.0},
    {"bool(x)", 1.0},
    {"floor(-x / 2)", -4.0},
    {"ceil(x / 2)", 4.0},
    {"trunc(-2.7)", -2.0},
    {"sqrt(x)", 2.6457513110645907},
    {"sqrt(-x)", raises},
    {"log(x)", 1.9459101490553132},
    {"log(z)", raises},
    {"log(x, y)", 1.7712437491614221},
    {"log(x, 1)", raises},
    {"log(x, z)", raises},
    {"log2(x)", 2.807354922057604},
    {"log10(x)", 0.8450980400142568},
    {"log1p(x)", 2.0794415416798357},
    {"log1p(-1)", raises},
    {"exp(y)", 20.085536923187668},
    {"exp(x * 1000)", raises},
    {"exp(-inf)", 0.0},
    {"exp2(y)", 8.0},
    {"expm1(y)", 19.085536923187668},
    {"cbrt(x)", 1.9129311827723894},
    {"pow(x, y)", 343.0},
    {"pow(z, -1)", raises},
    {"sin(x)", 0.6569865987187891},
    {"cos(x)", 0.7539022543433046},
    {"tan(x)", 0.8714479827243188},
    {"sin(inf)", raises},
    {"asin(x)", raises},
    {"asin(1 / x)", 0.14334756890536535},
    {"acos(1 / x)", 1.4274487578895312},
    {"atan(x)", 1.4288992721907328},
    {"atan2(y, x)", 0.40489178628508343},
    {"sinh(y)", 10.017874927409903},
    {"cosh(y)", 10.067661995777765},
    {"tanh(y)", 0.9950547536867305},
    {"asinh(y)", 1.8184464592320668},
    {"acosh(y)", 1.762747174039086},
    {"atanh(1)", raises},
    {"erf(1 / y)", 0.36264811176606293},
    {"erfc(y)", 2.2090496998585438e-05},
    {"gamma(x)", 720.0},
    {"gamma(z)", raises},
    {"lgamma(x)", 6.579251212010102},
    {"lgamma(z)", raises},
    {"degrees(y)", 171.88733853924697},
    {"radians(x)", 0.12217304763960307},
    {"hypot(x, y, 1)", 7.681145747868608},
    {"hypot(inf, 1 / z)", raises},
    {"fabs(-y)", 3.0},
    {"fmod(-x, y)", -1.0},
    {"fmod(x, z)", raises},
    {"remainder(x, 4)", -1.0},
    {"copysign(x, -y)", -7.0},
    {"ldexp(x, y)", 56.0},
    {"nextafter(x, 8) > x", 1.0},
    {"ulp(x)", 8.881784197001252e-16},
    {"isclose(x, x + 1e-10)", 1.0},
    {"isclose(x, inf)", 0.0},
    {"isinf(inf)", 1.0},
    {"isfinite(x)", 1.0},
    {"isnan(x)", 0.0},
    {"factorial(x)", 5040.0},
    {"factorial(-y)", raises},
    {"factorial(2.5)", raises},
    {"comb(x, y)", 35.0},
    {"comb(y, x)", 0.0},
    {"comb(50, 25)", 126410606437752.0},
    {"perm(x, y)", 210.0},
    {"gcd(12, -18, y)", 3.0},
    {"lcm(4, 6)", 12.0},
    {"lcm(z, z)", 0.0},
    {"isqrt(x)", 2.0},
    {"x & y", 3.0},
    {"x ^ y", 4.0},
    {"~x", -8.0},
    {"1 << y", 8.0},
    {"-x >> 1", -4.0},
    {"x << -1", raises},
    {"2.5 & 1", raises},
    {"1 + 2 << 1 & 7", 6.0},
    {"pi + e + tau", 12.143059789228424},
    {"True + True", 2.0},
    {"1_000 + 0x1e+1 + 0o7 + 0b11", 1041.0},
    {".5 + 5. + 1E3 + 1e-1", 1005.6},
    {"x # why", 7.0},
    {"x | 8 ^ 1", 15.0},
});

double value_of(std::string_view text) {
  const std::map<std::string, double> values{{"x", 7}, {"y", 3}, {"z", 0}};
  const Formula formula(text);
  std::vector<const double*> columns;
  for (const std::string& name : formula.variables()) {
    columns.push_back(&values.at(name));
  }
  double result = 0;
  std::vector<double> scratch;
  formula.evaluate(columns, {&result, 1}, scratch);
  return result;
}

std::string fault_of(std::string_view text) {
  try {
    return "accepted " + Formula(text).text();
  } catch (const FormulaError& error) {
    return error.what();
  }
}

TEST(Formula, GivesPythonsResults) {
  for (const auto& [text, expected] : python_cases) {
    const double value = value_of(text);
    const bool agrees = std::isnan(expected)
                            ? std::isnan(value)
                            : std::abs(value - expected) <= 1e-15 * std::abs(expected);
    EXPECT_TRUE(agrees) << text << " gives " << value << ", not " << expected;
  }
}

TEST(Formula, ListsEachVariableOnceAndIsZeroByDefault) {
  const Formula formula("b * a + min(b, pi)");
  EXPECT_EQ(std::vector(formula.variables().begin(), formula.variables().end()),
            (std::vector<std::string>{"b", "a"}));
  EXPECT_EQ(value_of(Formula().text()), 0);
}

TEST(Formula, NeverGivesNegativeZero) { EXPECT_FALSE(std::signbit(value_of("-z"))); }

TEST(Formula, KeepsRowsAndTheirErrorsApart) {
  std::vector<double> numbers;
  for (std::size_t row = 0; row < Formula::max_rows; ++row) {
    numbers.push_back(static_cast<double>(row));
  }
  std::vector<double> results(numbers.size());
  std::vector<double> scratch;
  const std::array<const double*, 1> columns{numbers.data()};
  Formula("(n + 1) * (n + 2) / (n - 5) if 2 < n + 1 < 100 else -n")
      .evaluate(columns, results, scratch);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const double n = numbers[row];
    if (row == 5) {
      EXPECT_TRUE(std::isnan(results[row]));
    } else {
      EXPECT_EQ(results[row], row > 1 && row < 99 ? (n + 1) * (n + 2) / (n - 5) : -n);
    }
  }
}

TEST(Formula, ALongSumNeedsLittleScratchSpace) {
  const double one = 1;
  double result = 0;
  std::vector<double> scratch;
  Formula("0" + repeated(" + 2 * x", 2000)).evaluate(std::array{&one}, {&result, 1}, scratch);
  EXPECT_EQ(result, 4000);
  EXPECT_LE(scratch.size(), 4 * Formula::max_rows);
}

TEST(Formula, SaysWhereAndWhyItIsWrong) {
  for (const auto& [text, fault] : std::vector<std::pair<std::string, std::string>>{
           {"", "ends too soon"},
           {"x +", "at character 4, the formula ends too soon"},
           {"(x", "expected \")\""},
           {"x y", "at character 3, \"y\" is out of place"},
           {"x if y", "expected \"else\""},
           {"x + not y", "\"not\" is out of place"},
           {"x && y", "write \"and\""},
           {"x ? 1 : 2", "a if condition else b"},
           {"x = 1", "compare with \"==\""},
           {"math.log(x)", "bare names"},
           {"x / 4gb", "without a unit"},
           {"1e999", "not a number in range"},
           {"010", "starts with a zero"},
           {"ln(x)", "no function \"ln\""},
           {"sqrt(x, y)", "write sqrt(x)"},
           {"log()", "write log(x) or log(x, y)"},
           {"min(x)", "write min(x, y, ...)"},
           {"sum(x, y)", "write sum([x, y, ...])"},
           {"x \x1b", "\"\\x1b\" is out of place"}}) {
    EXPECT_TRUE(has(fault_of(text), fault));
  }
}

TEST(Formula, LimitsNestingAndLength) {
  const std::size_t most = limits::formula_nesting;
  EXPECT_EQ(value_of(repeated("(", most) + "x" + repeated(")", most)), 7);
  for (const char* level : {"(", "-", "not ", "abs(", "min([", "2**", "1 if x else "}) {
    EXPECT_TRUE(has(fault_of(repeated(level, most + 1) + "x"), "nested more than 100 deep"));
  }
  EXPECT_TRUE(
      has(fault_of("x" + repeated("+x", Formula::max_text_bytes / 2)), "longer than 16384"));
}

TEST(Formula, HugeOperandsEndPromptly) {
  for (const char* text : {"factorial(1e18)", "comb(1e18, 1e17)", "x << 1e18", "9 ** 9 ** 9"}) {
    EXPECT_TRUE(std::isnan(value_of(text))) << text;
  }
  EXPECT_EQ(value_of("perm(y, 1e18)"), 0);
  EXPECT_EQ(value_of("round(1e308, 330) + round(x, -1e18)"), 1e308);
}

}  // namespace
}  // namespace runorder
