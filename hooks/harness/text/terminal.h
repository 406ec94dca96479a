#pragma once

#include <string>
#include <string_view>

#include "core/text/printable.h"

namespace runorder::harness {

// "runorder: ..." and "runorder: warning: ..." on stderr, made printable.
void print_diagnostic(std::string_view message);
void print_warning(std::string_view message);
// Skips one that was printed before: the library both logs and returns its failures.
void print_error(std::string_view message);

}  // namespace runorder::harness
