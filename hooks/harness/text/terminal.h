#pragma once

#include <string>
#include <string_view>

namespace runorder::harness {

// The text with its control characters spelled out, so that it cannot steer a terminal.
std::string printable(std::string_view text);
// The same, but line breaks stay.
std::string printable_lines(std::string_view text);

// "runorder: ..." and "runorder: warning: ..." on stderr, made printable.
void print_diagnostic(std::string_view message);
void print_warning(std::string_view message);

}  // namespace runorder::harness
