#pragma once

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

Command simulate_command();
Command sample_trace_command();

}  // namespace runorder::harness
