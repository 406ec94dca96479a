#include "plugin/config/load_config.h"

#include <algorithm>

#include "core/model/limits.h"
#include "core/text/quote.h"
#include "plugin/config/file/document.h"
#include "plugin/config/file/text_file.h"
#include "plugin/config/keys/key_table.h"
#include "plugin/config/keys/sections.h"
#include "plugin/config/keys/variables.h"
#include "plugin/config/notices.h"
#include "plugin/config/reader_limits.h"

namespace runorder {
namespace config {
namespace {

struct SiteKey {
  std::string_view name;
  void (*read)(const Value& value, Reading& reading);
  std::string_view default_value;  // empty for a key that is not listed among the settings
};

template <std::string Config::*Prefix>
void read_prefix(const Value& value, Reading& reading) {
  reading.loaded.config.*Prefix = value.text().empty() ? "" : value.name(limits::name_bytes);
}

template <std::string PluginSettings::*Path>
void read_path(const Value& value, Reading& reading) {
  reading.loaded.plugin.*Path = reading.path(value);
}

void read_log_level(const Value& value, Reading& reading) {
  constexpr std::array<std::string_view, 5> in_order_of_enum{"debug", "info", "warning", "error",
                                                             "off"};
  reading.loaded.plugin.log_level = static_cast<LogLevel>(value.choice(in_order_of_enum));
}

// These define names that other keys use.
constexpr std::array definition_keys{
    SiteKey{"site_resources",
            [](const Value& value, Reading& to) {
              to.loaded.config.site_resources = read_site_resources(value);
            },
            "[]"},
    SiteKey{"policies",
            [](const Value& value, Reading& to) { read_policies(value, to.loaded.config); }, ""},
};

constexpr std::array queue_keys{
    SiteKey{"prime_queue_prefix", read_prefix<&Config::prime_queue_prefix>, R"("")"},
    SiteKey{"non_prime_queue_prefix", read_prefix<&Config::non_prime_queue_prefix>, R"("")"},
    SiteKey{"dedicated_queue_prefix", read_prefix<&Config::dedicated_queue_prefix>, R"("")"},
    SiteKey{"queues", [](const Value& value, Reading& to) { read_queues(value, to.loaded.config); },
            "[]"},
};

constexpr std::array plugin_keys{
    SiteKey{"state_file", read_path<&PluginSettings::state_file>, R"("")"},
    SiteKey{"metrics_file", read_path<&PluginSettings::metrics_file>, R"("")"},
    SiteKey{"log_file", read_path<&PluginSettings::log_file>, R"("")"},
    SiteKey{"log_level", read_log_level, R"("info")"},
};

void read_site_keys(std::span<const SiteKey> keys, Reading& reading) {
  for (const SiteKey& key : keys) {
    if (const auto value = reading.root.find(key.name)) {
      key.read(*value, reading);
    }
    if (!key.default_value.empty()) {
      reading.list_setting(key.name, key.default_value);
    }
  }
}

void check_top_level_keys(const Value& root) {
  for (const std::string_view key : policy_keys()) {
    if (const auto value = root.find(key)) {
      value->fail(quote(key) + " is a policy's key", "move it into policies = ( { ... } );");
    }
  }
  KeyNames known = rule_keys();
  for (const KeyNames& more :
       {calendar_keys(), names_in(definition_keys, queue_keys, plugin_keys)}) {
    known.insert(known.end(), more.begin(), more.end());
  }
  refuse_unknown_keys(root, known);
}

// Writing the log or the metrics over the ledger, or any of them over an input, would destroy it.
void refuse_shared_files(const Reading& reading, const std::filesystem::path& own_path) {
  std::vector<std::pair<std::filesystem::path, std::string_view>> taken{
      {own_path.lexically_normal(), "this configuration"}};
  for (const std::string_view key : {"holidays", "state_file", "metrics_file", "log_file"}) {
    const auto value = reading.root.find(key);
    if (!value || value->text().empty()) {
      continue;
    }
    const auto path = std::filesystem::path(reading.path(*value)).lexically_normal();
    for (const auto& [other, owner] : taken) {
      if (other == path) {
        value->refuse("that is also the path of " + std::string(owner) + ", so choose another");
      }
    }
    taken.emplace_back(path, key);
  }
}

std::filesystem::path absolute_path(const std::string& path) {
  std::error_code error;
  std::filesystem::path result = std::filesystem::absolute(path, error);
  if (error) {
    throw ConfigError(place_in(path, 0) + "the working directory is not known: " + error.message() +
                      "; give an absolute path");
  }
  return result;
}

LoadedConfig load(std::string_view text, const std::string& name) {
  check_size(text.size(), limits::config_bytes, place_in(name, 0) + "the file");
  const Document document(text, name);
  const std::filesystem::path path = absolute_path(name);
  Reading reading{document.root(), path.parent_path(), {}};
  check_top_level_keys(reading.root);
  refuse_shared_files(reading, path);
  read_site_keys(definition_keys, reading);
  read_rules(reading);
  read_calendar(reading);
  read_site_keys(queue_keys, reading);
  read_site_keys(plugin_keys, reading);
  add_notices(reading);
  return std::move(reading.loaded);
}

}  // namespace
}  // namespace config

LoadedConfig load_config_file(const std::string& path) {
  return load_config_text(
      config::read_text_file(path, limits::config_bytes, place_in(path, 0) + "the file"), path);
}

LoadedConfig load_config_text(std::string_view text, const std::string& path) {
  return config::load(text, path.empty() ? "(configuration)" : path);
}

std::vector<std::string> notices_at(const std::vector<Notice>& notices, Time now) {
  std::vector<std::string> texts;
  for (const Notice& notice : notices) {
    if (notice.from <= now) {
      texts.push_back(notice.text);
    }
  }
  return texts;
}

}  // namespace runorder
