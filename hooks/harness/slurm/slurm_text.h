#pragma once

// The forms in which Slurm's clients print things.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/text/ascii.h"

namespace runorder::harness::slurm_text {

// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
using ascii::trim;

// The integer that the text starts with; 0 for "N/A", "Unknown" and the like.
std::int64_t leading_integer(std::string_view text);
// The same, kept to where it can be negated, and multiplied by another.
std::int32_t small_integer(std::string_view text);

// [DAYS-]HOURS:MINUTES:SECONDS, or Slurm's shorter forms. Empty for "UNLIMITED" and the like.
std::optional<std::int64_t> seconds_of(std::string_view duration);

// The first NAME=VALUE among those that the separator parts; empty if there is none.
std::string_view value_of(std::string_view text, std::string_view name, char separator = ' ');

// From a list such as "cpu=2,mem=1.5G,gres/gpu=1". Memory is in kilobytes. An amount that no
// machine has is cut, so that it can be summed.
double resource_of(std::string_view list, std::string_view name);

// From the output of `scontrol show config`.
std::string_view setting_of(std::string_view config, std::string_view name);

}  // namespace runorder::harness::slurm_text
