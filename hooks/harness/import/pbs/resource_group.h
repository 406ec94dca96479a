#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hooks/harness/import/pbs/source_file.h"

namespace runorder::harness::pbs_import {

struct ShareNode {
  std::string name;
  std::string parent;  // empty for the root; else "unknown" or an earlier node
  std::int64_t shares = 0;
};

std::vector<ShareNode> read_resource_group(const SourceFile& file);

}  // namespace runorder::harness::pbs_import
