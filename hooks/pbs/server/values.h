#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// PBS's ways of writing values.
namespace runorder::pbs {

std::optional<std::int64_t> parse_integer(std::string_view text);

// A number, a size (in kb), a duration (in seconds) or a boolean (1 or 0). Nothing for other text.
std::optional<double> parse_amount(std::string_view text);

// Bounded, so that neither the conversion nor sums of the results overflow.
template <typename Integer>
Integer whole(double amount) {
  constexpr double most = sizeof(Integer) == 4 ? 2e9 : 1e15;
  return static_cast<Integer>(std::clamp(amount, -most, most));
}

inline bool is_true(std::string_view text) { return text == "True"; }

// The non-empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace runorder::pbs
