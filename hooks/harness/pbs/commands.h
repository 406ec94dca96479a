#pragma once

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

Command snapshot_pbs_command();
Command pbs_install_command();
Command pbs_uninstall_command();

}  // namespace runorder::harness
