#pragma once

#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "core/engine.h"
#include "plugin/ledger/contents.h"

namespace runorder {

struct UsageChange {
  std::string_view policy;
  std::optional<std::string_view> share;  // unset: all of them, to 0
  double history = 0;
};

// Applies all the changes, or throws and applies none. Returns the shares that they touch.
std::set<ShareKey> apply_usage_changes(Engine& engine, Names& names,
                                       std::span<const UsageChange> changes, Time now);

}  // namespace runorder
