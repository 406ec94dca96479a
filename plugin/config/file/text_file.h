#pragma once

#include <cstddef>
#include <string>

namespace runorder::config {

// Reads a regular file, and never waits on a pipe or a device. Throws ConfigError, whose message
// starts with `subject`.
std::string read_text_file(const std::string& path, std::size_t most_bytes,
                           const std::string& subject);

// Throws likewise.
void check_size(std::size_t bytes, std::size_t most_bytes, const std::string& subject);

}  // namespace runorder::config
