#pragma once

#include <string_view>

#include "hooks/harness/import/pbs/sched_config.h"
#include "hooks/harness/import/pbs/sched_config_line.h"

// What each setting of sched_config means to OpenPBS 23.06.
namespace runorder::harness::pbs_import {

bool is_sched_config_key(std::string_view name);
// Notes in the file what PBS drops or misreads.
void apply_line(const SchedConfigLine& line, const SourceFile& file, SchedConfig& config);

}  // namespace runorder::harness::pbs_import
