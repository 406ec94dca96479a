#pragma once

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

Command import_aws_command();
Command import_pbs_command();

}  // namespace runorder::harness
