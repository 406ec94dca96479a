#pragma once

#include <string>
#include <string_view>

#include "core/text/printable.h"

namespace runorder::harness {

// "runorder: ..." and "runorder: warning: ..." on stderr, made printable.
void print_diagnostic(std::string_view message);
void print_warning(std::string_view message);

}  // namespace runorder::harness
