#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace runorder {

// The start of a message: "file:line: ", or "file: " for line 0.
inline std::string place_in(std::string_view path, std::size_t line) {
  return std::string(path) + (line == 0 ? "" : ":" + std::to_string(line)) + ": ";
}

// The message reads "file:line: cause; remedy", without the line if the whole file is at fault.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace runorder
