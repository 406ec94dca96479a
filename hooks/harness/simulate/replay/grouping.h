#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hooks/harness/simulate/trace/trace.h"

namespace runorder::harness::simulate {

// A trace's jobs by share identifier. Groups are numbered from the most CPU time to the least.
struct Grouping {
  std::string by;
  std::vector<std::string> names;
  std::unordered_map<std::string, std::uint32_t> by_name;
  std::vector<std::uint32_t> of_job;
};

// `share_by` is a value of the policy's key of that name.
Grouping group_jobs(const Trace& trace, const std::string& share_by);

}  // namespace runorder::harness::simulate
