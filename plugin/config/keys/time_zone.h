#pragma once

#include <cctz/time_zone.h>

#include <optional>

#include "plugin/config/file/value.h"

namespace runorder::config {

cctz::time_zone read_time_zone(const Value& value);

// The zone that TZ names, else /etc/localtime, else UTC, as for the C library. Nothing if TZ spells
// out rules or names no zone.
std::optional<cctz::time_zone> machine_time_zone();

}  // namespace runorder::config
