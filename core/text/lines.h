#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace runorder {

// Removes the first line from the text, and returns it without its LF, CRLF or CR.
constexpr std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
  return line;
}

// Counted from 1.
constexpr std::ptrdiff_t line_number_at(std::string_view text, std::size_t offset) {
  return std::ranges::count(text.substr(0, offset), '\n') + 1;
}

}  // namespace runorder
