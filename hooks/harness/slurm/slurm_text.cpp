#include "hooks/harness/slurm/slurm_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace runorder::harness::slurm_text {

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  pieces.push_back(text);
  return pieces;
}

std::int64_t leading_integer(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::int32_t small_integer(std::string_view text) {
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(leading_integer(text), -INT32_MAX, INT32_MAX));
}

std::optional<std::int64_t> seconds_of(std::string_view duration) {
  constexpr std::array<std::int64_t, 3> units{3600, 60, 1};
  constexpr std::int64_t seconds_per_day = 86400;
  const std::vector<std::string_view> halves = split(duration, "-");
  const std::vector<std::string_view> clock = split(halves.back(), ":");
  if (halves.size() > 2 || clock.size() > units.size()) return std::nullopt;

  bool is_valid = true;
  const auto number = [&](std::string_view text) {
    const std::optional<std::uint32_t> value = ascii::parse<std::uint32_t>(text);
    is_valid = is_valid && value.has_value();
    return std::int64_t{value.value_or(0)};
  };
  const bool has_days = halves.size() == 2;
  std::int64_t seconds = has_days ? number(halves[0]) * seconds_per_day : 0;
  // Without days, one or two numbers start with the minutes.
  std::size_t unit = has_days || clock.size() == units.size() ? 0 : 1;
  for (const std::string_view part : clock) seconds += number(part) * units.at(unit++);
  return is_valid ? std::optional(seconds) : std::nullopt;
}

std::string_view value_of(std::string_view text, std::string_view name, char separator) {
  for (std::size_t at = 0; (at = text.find(name, at)) != std::string_view::npos; ++at) {
    const std::string_view rest = text.substr(at + name.size());
    if ((at == 0 || text[at - 1] == separator) && rest.starts_with('=')) {
      return rest.substr(1, rest.find(separator) - 1);
    }
  }
  return {};
}

double resource_of(std::string_view list, std::string_view name) {
  const std::string_view text = value_of(list, name, ',');
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  const std::size_t unit =
      text.empty() ? std::string_view::npos : std::string_view("KMGTP").find(text.back());
  const bool has_unit = unit != std::string_view::npos;
  // A plain number of memory is megabytes.
  const double power = name == "mem" ? (has_unit ? static_cast<double>(unit) : 1)
                                     : (has_unit ? static_cast<double>(unit + 1) : 0);
  const double most = name == "mem" ? 0x1p44 : INT32_MAX;
  return number > 0 ? std::min(number * std::pow(1024, power), most) : 0;
}

std::string_view setting_of(std::string_view config, std::string_view name) {
  for (const std::string_view line : split(config, "\n")) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos && trim(line.substr(0, equals)) == name) {
      return trim(line.substr(equals + 1));
    }
  }
  return {};
}

}  // namespace runorder::harness::slurm_text
