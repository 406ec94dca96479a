#include "hooks/harness/text/terminal.h"

#include <fmt/core.h>

#include <cstdio>

namespace runorder::harness {

std::string printable(std::string_view text) {
  const auto byte_at = [text](std::size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  std::string shown;
  shown.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned byte = byte_at(i);
    const bool starts_c1_control = byte == 0xC2 && (byte_at(i + 1) & 0xE0U) == 0x80;
    if (byte < 0x20 || byte == 0x7F) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (starts_c1_control) {
      shown += fmt::format("\\x{:02x}", byte_at(++i));
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    shown += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return shown + printable(text);
}

void print_diagnostic(std::string_view message) {
  std::fprintf(stderr, "runorder: %s\n", printable_lines(message).c_str());
}

void print_warning(std::string_view message) {
  print_diagnostic("warning: " + std::string(message));
}

}  // namespace runorder::harness
