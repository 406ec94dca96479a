#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace runorder::harness {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

// The bytes of a file, or of stdin for "-", without a leading UTF-8 byte order mark. Throws, naming
// the file, if it cannot be read or is larger than `max_bytes`. The string has at least
// `input_padding` bytes of spare capacity, which simdjson needs.
std::string read_input(const std::string& path, std::size_t max_bytes);
inline constexpr std::size_t input_padding = 128;

// Throws, with `name` for the text.
void refuse_nul_bytes(std::string_view text, const std::string& name);

// The path as messages give it.
inline std::string input_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

}  // namespace runorder::harness
