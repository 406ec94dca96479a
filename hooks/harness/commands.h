#pragma once

#include <vector>

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

// In the order in which --help lists them.
std::vector<Command> all_commands();

}  // namespace runorder::harness
