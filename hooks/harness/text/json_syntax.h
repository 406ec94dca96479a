#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace runorder::harness {

struct JsonSyntaxError {
  std::size_t offset = 0;
  std::string cause;
};

// The first place where a text is not JSON, found without building a tree.
std::optional<JsonSyntaxError> find_json_syntax_error(std::string_view text);

}  // namespace runorder::harness
