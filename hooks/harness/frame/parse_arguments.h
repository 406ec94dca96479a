#pragma once

#include <string>
#include <vector>

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

// Reads the words after a command's name. Throws UsageError.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

}  // namespace runorder::harness
