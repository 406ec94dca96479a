#pragma once

#include <cctz/civil_time.h>

#include <vector>

#include "hooks/harness/import/pbs/source_file.h"

namespace runorder::harness::pbs_import {

struct LocalWindow {
  cctz::civil_second start;
  cctz::civil_second end;  // after start
};

// In order. The windows may touch, but do not overlap.
std::vector<LocalWindow> read_dedicated_time(const SourceFile& file);

}  // namespace runorder::harness::pbs_import
