#pragma once

#include <array>
#include <string_view>

namespace runorder {

// Indexed by ShareBy. Each is also a C string.
inline constexpr auto share_by_names =
    std::to_array<std::string_view>({"user", "group", "account", "queue", "share", "group_user",
                                     "account_or_group_user", "account_user"});

}  // namespace runorder
