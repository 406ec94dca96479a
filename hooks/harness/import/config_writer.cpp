#include "hooks/harness/import/config_writer.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "core/text/quote.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

constexpr std::size_t longest_one_liner = 76;

// `open` and `close` hold the padding that they have on one line.
std::string enclose(std::string_view open, const std::vector<std::string>& items,
                    std::string_view separator, std::string_view close) {
  if (items.empty()) {
    return {open.front(), close.back()};
  }
  const std::string line = fmt::to_string(fmt::join(items, fmt::format("{} ", separator)));
  if (line.size() <= longest_one_liner && line.find('\n') == std::string::npos) {
    return fmt::format("{}{}{}", open, line, close);
  }
  const std::string lines = fmt::to_string(fmt::join(items, fmt::format("{}\n", separator)));
  return fmt::format("{}\n  {}\n{}", open.front(), boost::replace_all_copy(lines, "\n", "\n  "),
                     close.back());
}

std::vector<std::string> syntax_of(const std::vector<ConfigValue>& values) {
  std::vector<std::string> items;
  items.reserve(values.size());
  for (const ConfigValue& value : values) {
    items.push_back(value.syntax());
  }
  return items;
}

std::string setting(std::string_view key, const ConfigValue& value) {
  return fmt::format("{} = {};", key, value.syntax());
}

}  // namespace

ConfigValue ConfigValue::boolean(bool value) { return ConfigValue(value ? "true" : "false"); }

ConfigValue ConfigValue::integer(std::int64_t value) {
  // libconfig wraps a longer integer unless it has the suffix.
  return ConfigValue(fmt::format("{}{}", value, std::in_range<std::int32_t>(value) ? "" : "L"));
}

ConfigValue ConfigValue::number(double value) {
  std::string digits = fmt::to_string(value);
  if (digits.find_first_of(".e") == std::string::npos) {
    digits += ".0";
  }
  return ConfigValue(std::move(digits));
}

ConfigValue ConfigValue::text(std::string_view value) { return ConfigValue(quote(value)); }

ConfigValue ConfigValue::texts(const std::vector<std::string>& values) {
  std::vector<ConfigValue> scalars;
  scalars.reserve(values.size());
  for (const std::string& value : values) {
    scalars.push_back(text(value));
  }
  return array(scalars);
}

ConfigValue ConfigValue::array(const std::vector<ConfigValue>& scalars) {
  return ConfigValue(enclose("[", syntax_of(scalars), ",", "]"));
}

ConfigValue ConfigValue::list(const std::vector<ConfigValue>& groups) {
  return ConfigValue(enclose("( ", syntax_of(groups), ",", " )"));
}

ConfigValue ConfigValue::group(const Settings& settings) {
  std::vector<std::string> items;
  items.reserve(settings.size());
  for (const auto& [key, value] : settings) {
    items.push_back(setting(key, value));
  }
  return ConfigValue(enclose("{ ", items, "", " }"));
}

ConfigValue ConfigValue::per_period(const ConfigValue& prime, const ConfigValue& non_prime) {
  return prime.syntax() == non_prime.syntax() ? prime
                                              : group({{"prime", prime}, {"non_prime", non_prime}});
}

void ConfigWriter::section(std::string_view title) {
  text_ += '\n';
  comment(title);
}

void ConfigWriter::comment(std::string_view line) { text_ += "# " + printable(line) + '\n'; }

void ConfigWriter::set(std::string_view key, const ConfigValue& value) {
  text_ += setting(key, value) + '\n';
}

}  // namespace runorder::harness
