#pragma once

#include <optional>
#include <string>
#include <string_view>

// How the names in PBS's sort keys and formulas meet the configuration's variables.
namespace runorder::harness::pbs_import {

bool is_built_in_variable(std::string_view name);

// The variable that sorts as this job_sort_key does; none if PBS counts it as 0 for every job.
std::optional<std::string> sort_variable(const std::string& key);

// What to tell the site of a name in a formula, if it does not simply carry over.
std::optional<std::string> remark_on_variable(const std::string& name);

}  // namespace runorder::harness::pbs_import
