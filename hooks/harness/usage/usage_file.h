#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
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
  std::vector<std::string> policies;  // that an export covers, even those without usage
  std::optional<std::int64_t> time;   // of an export
  std::string pbs_units;              // what pbsfs says that its usage counts, such as "cput"
};

// What `usage export` prints.
void write_exported_usage(const UsageFile& file, std::ostream& out);

// These throw std::runtime_error, which calls the text `name`.

// What `pbsfs` or `pbsfs -g` prints. Groups are left out: their usage is their members'.
UsageFile read_pbsfs(std::string_view text, const std::string& name);
// That, or an export.
UsageFile read_usage_file(std::string_view text, const std::string& name);

}  // namespace runorder::harness
