#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runorder::harness {

// A value in libconfig's syntax. Lists and groups stay on one line while they are short.
class ConfigValue {
 public:
  using Settings = std::vector<std::pair<std::string_view, ConfigValue>>;

  static ConfigValue boolean(bool value);
  static ConfigValue integer(std::int64_t value);
  static ConfigValue number(double value);  // finite; reads back as the same double
  static ConfigValue text(std::string_view value);
  static ConfigValue texts(const std::vector<std::string>& values);
  static ConfigValue array(const std::vector<ConfigValue>& scalars);  // all of one type
  static ConfigValue list(const std::vector<ConfigValue>& groups);
  static ConfigValue group(const Settings& settings);
  // One value if the two are the same.
  static ConfigValue per_period(const ConfigValue& prime, const ConfigValue& non_prime);

  const std::string& syntax() const { return syntax_; }

 private:
  explicit ConfigValue(std::string syntax) : syntax_(std::move(syntax)) {}

  std::string syntax_;
};

// Builds a configuration file. No text passed as a value or a comment can become a setting.
class ConfigWriter {
 public:
  void section(std::string_view title);  // a comment after a blank line
  void comment(std::string_view line);
  void set(std::string_view key, const ConfigValue& value);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace runorder::harness
