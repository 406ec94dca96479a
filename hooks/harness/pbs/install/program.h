#pragma once

#include <string>
#include <vector>

namespace runorder::harness::pbs_install {

// Runs a program, with no shell, and returns its stdout and stderr. Throws with those if it fails.
std::string run_program(const std::vector<std::string>& words);

}  // namespace runorder::harness::pbs_install
