#pragma once

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

Command usage_set_command();
Command usage_reset_command();
Command usage_export_command();
Command usage_import_command();

}  // namespace runorder::harness
