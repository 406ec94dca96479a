#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/model/saved_state.h"

namespace runorder {

struct ShareKey {
  std::string policy;
  PolicyKind kind = PolicyKind::flat;
  std::string share;

  auto operator<=>(const ShareKey&) const = default;
};

// How often an administrator has set each share. The higher count holds the later change.
using EditCounts = std::map<ShareKey, std::int64_t>;

// All that a ledger holds.
struct Contents {
  SavedState state;
  EditCounts edits;
};

// Covers every value, in whatever order the records are. It is part of the file format.
std::int64_t checksum_of(const Contents& contents);

// Null if there is none.
const PolicyUsage* find_policy(const SavedState& state, std::string_view name, PolicyKind kind);

// Finds a policy's shares by name. The policy may be null.
class ShareIndex {
 public:
  explicit ShareIndex(const PolicyUsage* policy);

  const ShareUsage* find(std::string_view share) const;

 private:
  std::unordered_map<std::string_view, const ShareUsage*> by_name_;
};

}  // namespace runorder
