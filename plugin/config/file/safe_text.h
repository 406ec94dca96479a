#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace runorder::config {

// The same settings on the same lines, in a form that libconfig 1.5 reads rightly: no comments,
// every integer of 64 bits, every list in ( ), and no syntax error, on which it would leak memory.
struct SafeText {
  std::string text;
  std::size_t values = 0;
};

// Throws ConfigError.
SafeText make_safe_text(std::string_view text, std::string_view path);

}  // namespace runorder::config
