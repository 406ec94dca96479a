#include "hooks/harness/simulate/trace/fields.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "hooks/harness/simulate/trace/trace.h"

namespace runorder::harness::simulate {
namespace {

// Leaves room to add such numbers up.
constexpr double largest_number = 1e17;

char lower(char c) { return ascii::is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

// Removes the number from the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{}) {
    return std::nullopt;
  }
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

std::optional<std::int64_t> rounded(double value) {
  return std::abs(value) <= largest_number ? std::optional<std::int64_t>(std::llround(value))
                                           : std::nullopt;
}

}  // namespace

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

void split(std::string_view text, char separator, Fields& fields) {
  fields.clear();
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    fields.push_back(trim(text.substr(0, end)));
  }
}

void split_at_blanks(std::string_view text, Fields& fields) {
  fields.clear();
  for (text = trim(text); !text.empty(); text = trim(text.substr(fields.back().size()))) {
    fields.emplace_back(text.begin(), std::ranges::find_if(text, ascii::is_space));
  }
}

std::optional<std::int64_t> parse_number(std::string_view text) {
  const auto value = take_number(text);
  return value && text.empty() ? rounded(*value) : std::nullopt;
}

std::optional<std::int64_t> parse_duration(std::string_view text) {
  double days = 0;
  double seconds = 0;
  for (bool first = true;; first = false) {
    const auto part = take_number(text);
    if (!part || *part < 0) {
      return std::nullopt;
    }
    if (text.empty()) {
      return rounded(days * day + seconds + *part);
    }
    if (first && text.front() == '-') {
      days = *part;
    } else if (text.front() == ':') {
      seconds = (seconds + *part) * 60;
    } else {
      return std::nullopt;
    }
    text.remove_prefix(1);
  }
}

std::optional<std::int64_t> parse_size_kb(std::string_view text) {
  constexpr std::string_view prefixes = "bkmgtp";
  const auto value = take_number(text);
  const std::size_t power = text.empty() ? 0 : prefixes.find(lower(text.front()));
  if (!value || power == std::string_view::npos) {
    return std::nullopt;
  }
  return rounded(std::ldexp(*value, 10 * (static_cast<int>(power) - 1)));
}

}  // namespace runorder::harness::simulate
