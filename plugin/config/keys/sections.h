#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "plugin/config/file/value.h"
#include "plugin/config/load_config.h"

// The file's top-level keys, by subject. A section may rely on those declared before it.
namespace runorder::config {

using KeyNames = std::vector<std::string_view>;

// A configuration in the course of being read.
struct Reading {
  Value root;
  std::filesystem::path folder;
  LoadedConfig loaded;

  // Absolute; empty for "".
  std::string path(const Value& value) const;
  // Adds the row of a key that is the same in both periods.
  void list_setting(std::string_view key, std::string_view default_value);
};

void read_policies(const Value& list, Config& config);
// `value` names a policy, or is "" for none.
PolicyIndex read_policy_name(const Value& value, const Config& config);
KeyNames policy_keys();

KeyNames rule_keys();
void read_rules(Reading& reading);

void read_queues(const Value& list, Config& config);

KeyNames calendar_keys();
void read_calendar(Reading& reading);

}  // namespace runorder::config
