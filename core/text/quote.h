#pragma once

#include <string>
#include <string_view>

namespace runorder {

// In double quotes and in printable ASCII, with the configuration file's escapes.
std::string quote(std::string_view text);
// The same for a message, so cut short if it is long.
std::string excerpt(std::string_view text);

}  // namespace runorder
