#pragma once

#include <string>
#include <vector>

namespace runorder::harness {

// Runs a program from the PATH, with no shell, and returns its stdout. Throws, with its stderr, if
// it fails. `environment` holds NAME=VALUE texts; if it is empty the program gets ours.
std::string output_of(std::vector<std::string> words, std::vector<std::string> environment = {});

}  // namespace runorder::harness
