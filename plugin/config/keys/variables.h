#pragma once

#include <string>
#include <vector>

#include "core/config/config.h"
#include "plugin/config/file/value.h"

// The values that name a job's numbers. `config` already has what they may refer to.
namespace runorder::config {

std::vector<std::string> read_site_resources(const Value& list);
std::vector<SortKey> read_sort_keys(const Value& list, const Config& config);
std::optional<Expression> read_formula(const Value& value, const Config& config);
Expression read_usage(const Value& value, const Config& config);

}  // namespace runorder::config
