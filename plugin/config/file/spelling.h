#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace runorder::config {

using Choices = std::span<const std::string_view>;

// The choice that `word` was most likely meant to be.
std::optional<std::string_view> closest_choice(std::string_view word, Choices choices);

// For a word that is none of the choices: `did you mean "a"?`, or `use "a", "b" or "c"`.
std::string remedy_for_unknown(std::string_view word, Choices choices);

}  // namespace runorder::config
