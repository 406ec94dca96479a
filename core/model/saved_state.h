#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/time.h"

// Everything that outlives a cycle, as plain records: what a ledger stores and a reload carries
// over.
namespace runorder {

// Ledgers store these numbers.
enum class PolicyKind : std::uint8_t { flat, tree };

// Charge-seconds used between two times, and their mean time.
struct UsageSlice {
  Time from = 0;
  Time until = 0;
  double amount = 0;
  double mean_offset_seconds = 0;  // after `from`

  bool operator==(const UsageSlice&) const = default;
};

struct ShareUsage {
  std::string share;
  double total = 0;                    // everything charged, without decay
  double decayed = 0;                  // trees: a leaf's usage as of last_decay
  std::optional<double> group_offset;  // trees: what a group scores beyond its leaves' usage
  std::vector<UsageSlice> slices;      // flat policies: oldest first, a few dozen at most

  bool operator==(const ShareUsage&) const = default;
};

// Usage is charged by spans of time, not by job: whatever ran before charged_until is in the
// records.
struct ChargeMark {
  std::optional<Time> charged_until;  // unset before the first cycle
  Time behind_since = 0;              // while the host's clock is before charged_until
  std::uint32_t cycles_behind = 0;

  bool operator==(const ChargeMark&) const = default;
};

struct PolicyUsage {
  std::string policy;
  PolicyKind kind = PolicyKind::flat;
  ChargeMark mark;
  std::optional<Time> last_decay;  // trees
  std::vector<ShareUsage> shares;

  bool operator==(const PolicyUsage&) const = default;
};

// Round robin resumes after the queue with the highest turn in its group.
struct QueueTurn {
  std::string queue;
  std::uint64_t turn = 0;
  Time last_start = 0;  // the latest second in which its jobs were seen to start
  std::uint32_t starts_in_that_second = 0;

  bool operator==(const QueueTurn&) const = default;
};

struct Rejections {
  std::uint64_t job_id = 0;
  std::uint32_t count = 0;
  Time last_rejected = 0;

  bool operator==(const Rejections&) const = default;
};

struct SavedState {
  std::vector<PolicyUsage> policies;  // name and kind together are the key
  std::vector<QueueTurn> turns;
  std::vector<Rejections> rejections;

  bool operator==(const SavedState&) const = default;
};

}  // namespace runorder
