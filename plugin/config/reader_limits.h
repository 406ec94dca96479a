#pragma once

#include <cstddef>
#include <cstdint>

#include "core/model/limits.h"

// The reader's own limits, beside the core's. docs/configuration.md lists them for users.
namespace runorder::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;
inline constexpr std::size_t config_bytes = 64 * mebibyte;
inline constexpr std::size_t holidays_bytes = mebibyte;
inline constexpr std::size_t config_values = 5'000'000;
inline constexpr std::size_t list_entries = listed_shares;
inline constexpr std::size_t config_nesting = 16;
// libconfig searches a group for each key that it adds.
inline constexpr std::size_t keys_in_group = 100;
inline constexpr std::size_t path_bytes = 4095;
inline constexpr std::size_t calendar_entries = 100'000;
inline constexpr std::int64_t option_seconds = UINT32_MAX;

}  // namespace runorder::limits
