#pragma once

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

Command snapshot_slurm_command();
Command import_slurm_command();
Command why_command();

}  // namespace runorder::harness
