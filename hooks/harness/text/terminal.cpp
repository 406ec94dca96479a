#include "hooks/harness/text/terminal.h"

#include <cstdio>
#include <set>

namespace runorder::harness {

void print_diagnostic(std::string_view message) {
  std::fprintf(stderr, "runorder: %s\n", printable_lines(message).c_str());
}

void print_error(std::string_view message) {
  static std::set<std::string> printed;
  if (printed.insert(printable(message)).second) print_diagnostic(message);
}

void print_warning(std::string_view message) {
  print_diagnostic("warning: " + std::string(message));
}

}  // namespace runorder::harness
