#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "tests/fuzz/targets.h"

namespace runorder::fuzz {

// Readers refuse bad input with std::runtime_error. Anything else is a slip of theirs.
template <typename Read>
void allowing_refusal(Read read) {
  try {
    read();
  } catch (const std::runtime_error& error) {
    require(*error.what() != '\0', "a refusal has a message");
  }
}

// An input with several parts has form feeds between them.
std::string_view take_part(std::string_view& bytes);

// For the readers that take a path.
std::string as_file(std::string_view name, std::string_view bytes);

// Requires that the library takes the configuration, or refuses it as bad.
void open_config(const std::string& text);

}  // namespace runorder::fuzz
