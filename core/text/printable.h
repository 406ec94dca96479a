#pragma once

#include <string>
#include <string_view>

namespace runorder {

// The text with control characters, and bytes that are not UTF-8, written as \xNN.
std::string printable(std::string_view text);
// The same, but line feeds stay.
std::string printable_lines(std::string_view text);
bool is_printable(std::string_view text);

}  // namespace runorder
