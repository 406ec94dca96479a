#include "hooks/harness/text/terminal.h"

#include <fmt/core.h>

#include <cstdio>

namespace runorder::harness {

void print_diagnostic(std::string_view message) {
  std::fprintf(stderr, "runorder: %s\n", printable_lines(message).c_str());
}

void print_warning(std::string_view message) {
  print_diagnostic("warning: " + std::string(message));
}

}  // namespace runorder::harness
