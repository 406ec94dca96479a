#include "hooks/harness/import/pbs/variables.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>

#include "core/config/variable.h"

namespace runorder::harness::pbs_import {
namespace {

using namespace std::string_view_literals;

// Of the configuration's variables, PBS sorts by no others, though its formulas know more.
constexpr std::array resources{"ncpus"sv, "mem"sv, "ngpus"sv, "walltime"sv, "cput"sv};
// In PBS these can only be a site's resources.
constexpr std::array ours_alone{"priority"sv, "qos_priority"sv, "charge"sv};
// Not resources. preempt_priority is 0, or else has been sorted by already.
constexpr std::array constant_keys{"preempt_priority"sv, "accrue_type"sv};

template <typename Names>
bool is_among(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_resource_name(const std::string& name) {
  return boost::is_alpha()(name.front()) &&
         std::ranges::all_of(name, boost::is_alnum() || boost::is_any_of("_-"));
}

}  // namespace

bool is_built_in_variable(std::string_view name) { return find_variable(name, {}).has_value(); }

std::optional<std::string> sort_variable(const std::string& key) {
  if (key == "job_priority" || key == "sort_priority") {
    return "priority";
  }
  if (key == "fair_share_perc") {
    return "fairshare_perc";
  }
  const bool is_sites =
      !is_built_in_variable(key) && !is_among(constant_keys, key) && is_resource_name(key);
  return is_sites || is_among(resources, key) ? std::optional(key) : std::nullopt;
}

std::optional<std::string> remark_on_variable(const std::string& name) {
  if (is_among(ours_alone, name)) {
    return name + " is a variable of runorder's own, and hides a PBS resource of that name";
  }
  if (name == "accrue_type") {
    return "accrue_type is not supported, and counts as 0";
  }
  if (!is_built_in_variable(name)) {
    return name + " is taken for a numeric resource of the site; it is 0 for a job without it";
  }
  return std::nullopt;
}

}  // namespace runorder::harness::pbs_import
