#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/limits.h"

namespace runorder::harness {

inline constexpr double largest_usage = limits::usage;
inline constexpr std::size_t usage_file_bytes = std::size_t{256} << 20;

struct UsageEntry {
  std::string policy;  // empty in pbsfs's output
  std::string share;
  double history = 0;
};

struct UsageFile {
  std::vector<UsageEntry> entries;
  std::string pbs_units;  // what pbsfs says that its usage counts, such as "cput"
};

// These throw std::runtime_error, which calls the text `name`.

// What `usage export` prints.
UsageFile read_exported_usage(std::string_view text, const std::string& name);
// What `pbsfs` or `pbsfs -g` prints. Groups are left out: their usage is their members'.
UsageFile read_pbsfs(std::string_view text, const std::string& name);
// Either of them.
UsageFile read_usage_file(std::string_view text, const std::string& name);

}  // namespace runorder::harness
