#pragma once

#include <iosfwd>
#include <vector>

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

void print_overview(const std::vector<Command>& commands, std::ostream& out);
void print_help(const Command& command, std::ostream& out);

}  // namespace runorder::harness
