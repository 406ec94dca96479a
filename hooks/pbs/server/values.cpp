#include "hooks/pbs/server/values.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/text/ascii.h"

namespace runorder::pbs {
namespace {

char lower(char letter) {
  return static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
}

// "b", "mb", "GW" and so on, where a word is eight bytes.
std::optional<double> unit_in_kb(std::string_view unit) {
  constexpr std::string_view prefixes = "kmgtp";
  double kb = 1.0 / 1024;
  if (const auto step = prefixes.find(lower(unit.front())); step != std::string_view::npos) {
    kb = std::pow(1024.0, static_cast<double>(step));
    unit.remove_prefix(1);
  }
  if (unit.size() > 1) return std::nullopt;
  if (unit.empty() || lower(unit.front()) == 'b') return kb;
  if (lower(unit.front()) == 'w') return kb * 8;
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return ascii::parse<std::int64_t>(text);
}

std::optional<double> parse_amount(std::string_view text) {
  if (text == "True" || text == "False") return is_true(text) ? 1 : 0;
  double total = 0;
  for (int field = 0; field < 3; ++field) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || !std::isfinite(number)) break;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    total = total * 60 + number;
    if (text.empty()) return total;
    if (text.front() != ':') {
      const std::optional<double> unit = unit_in_kb(text);
      if (!unit || field > 0) break;
      return std::ceil(number * *unit);
    }
    text.remove_prefix(1);
  }
  return std::nullopt;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find(separator), text.size());
    if (length > 0) parts.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return parts;
}

}  // namespace runorder::pbs
