#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/config/config.h"
#include "plugin/config/config_error.h"

namespace runorder {

enum class LogLevel : std::uint8_t { debug, info, warning, error, off };

// The keys that the core has no use for. A path is absolute, or empty if its key is not set.
struct PluginSettings {
  std::string state_file;
  std::string metrics_file;
  std::string log_file;
  LogLevel log_level = LogLevel::info;
};

// One option, with its values written as in the file.
struct SettingRow {
  std::string key;
  std::string prime_value;
  std::string non_prime_value;
  bool is_default = true;
};

// Something valid that deserves a look, from a certain time on.
struct Notice {
  std::string text;
  Time from = INT64_MIN;
};

// The members are independent: `config` may be moved out.
struct LoadedConfig {
  Config config;
  PluginSettings plugin;
  std::vector<SettingRow> settings;  // every option but `policies`, defaults too
  std::vector<Notice> notices;
};

// Both throw ConfigError or std::bad_alloc, and may be called from several threads at once.
LoadedConfig load_config_file(const std::string& path);
// `path` names the text in messages, and relative paths start at its folder. It need not exist;
// if it is empty they start at the working directory.
LoadedConfig load_config_text(std::string_view text, const std::string& path);

std::vector<std::string> notices_at(const std::vector<Notice>& notices, Time now);

}  // namespace runorder
