#pragma once

#include <cstdint>
#include <string>

#include "hooks/common/instance.h"
#include "hooks/harness/frame/command.h"

// The options that commands share, and the instance that they ask for.
namespace runorder::harness {

Option config_option();
Option state_option();
Option plugin_option();
Option json_option();

// The library that --plugin names, or the command's own.
host::Library load_library(const Arguments& arguments);

// Options for a configuration ("-" is stdin), with warnings and errors logged to stderr.
host::InstanceOptions instance_options(const std::string& config_path, std::uint32_t flags);

// Opens --config with --state and --plugin. `flags` are RUNORDER_OPEN_*.
host::Instance open_instance(const Arguments& arguments, std::uint32_t flags);

}  // namespace runorder::harness
