#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

// Runs the command that `words` name, reports any failure on stderr, and returns the exit status.
int run_command_line(const std::vector<Command>& commands, std::string_view version,
                     std::vector<std::string> words, std::ostream& out);

}  // namespace runorder::harness
