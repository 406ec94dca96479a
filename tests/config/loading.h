#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "plugin/config/load_config.h"
#include "tests/support/text.h"

namespace runorder {

inline LoadedConfig load(std::string_view text) { return load_config_text(text, "site.conf"); }

template <typename Load>
std::string error_from(Load load_it) {
  try {
    load_it();
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "(accepted)";
}

inline std::string error_of(std::string_view text) {
  return error_from([&] { load(text); });
}

using test_support::has;

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (std::size_t time = 0; time < times; ++time) {
    result += text;
  }
  return result;
}

// Each '#' in `pattern` becomes the entry's number.
inline std::string numbered(std::string_view pattern, std::size_t entries) {
  std::string result;
  for (std::size_t entry = 0; entry < entries; ++entry) {
    for (const char letter : pattern) {
      result += letter == '#' ? std::to_string(entry) : std::string(1, letter);
    }
  }
  return result;
}

inline Time utc(int year, int month, int day, int hour = 0, int minute = 0) {
  return cctz::civil_second(year, month, day, hour, minute) - cctz::civil_second();
}

}  // namespace runorder
