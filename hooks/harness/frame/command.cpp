#include "hooks/harness/frame/command.h"

#include <fmt/core.h>

#include "core/text/ascii.h"

namespace runorder::harness {
namespace {

template <typename Number>
std::optional<Number> parse(const Arguments& arguments, std::string_view name, Number min,
                            Number max, std::string_view kind) {
  if (!arguments.has(name)) return std::nullopt;
  const std::string text = arguments.text(name);
  const std::optional<Number> value = ascii::parse<Number>(text);
  if (value && *value >= min && *value <= max) return value;
  const bool is_operand = ascii::is_upper(name.front());
  throw UsageError(fmt::format("{}{} must be {} from {} to {}, not \"{}\"", is_operand ? "" : "--",
                               name, kind, min, max, text));
}

}  // namespace

void Arguments::add(std::string name, std::string value) {
  values_.emplace_back(std::move(name), std::move(value));
}

bool Arguments::has(std::string_view name) const { return !all(name).empty(); }

std::string Arguments::text(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  return values.empty() ? "" : values.front();
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  std::vector<std::string> found;
  for (const auto& [key, value] : values_) {
    if (key == name) found.push_back(value);
  }
  return found;
}

std::optional<std::int64_t> Arguments::integer(std::string_view name, std::int64_t min,
                                               std::int64_t max) const {
  return parse(*this, name, min, max, "a whole number");
}

std::optional<double> Arguments::number(std::string_view name, double min, double max) const {
  return parse(*this, name, min, max, "a number");
}

}  // namespace runorder::harness
