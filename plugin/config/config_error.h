#pragma once

#include <stdexcept>

namespace runorder {

// The message reads "file:line: cause; remedy", without the line if the whole file is at fault.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace runorder
