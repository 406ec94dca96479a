#include "plugin/ledger/contents.h"

#include <algorithm>
#include <bit>
#include <concepts>
#include <optional>

namespace runorder {
namespace {

// Library hashes may differ between releases and machines, and this one is stored. Each step can
// be undone, so a change to one value always shows.
class RecordHash {
 public:
  template <typename... Values>
  explicit RecordHash(const Values&... values) {
    (add(values), ...);
  }
  std::uint64_t value() const { return value_; }

 private:
  void add(std::integral auto word) {
    value_ = (value_ ^ static_cast<std::uint64_t>(word)) * 0x9e3779b97f4a7c15;
    value_ ^= value_ >> 32U;
  }
  // SQLite does not keep the sign of a zero.
  void add(double number) { add(std::bit_cast<std::uint64_t>(number == 0 ? 0.0 : number)); }
  void add(PolicyKind kind) { add(static_cast<int>(kind)); }
  void add(const std::string& text) {
    add(text.size());
    for (const char byte : text) {
      add(static_cast<unsigned char>(byte));
    }
  }
  void add(const std::vector<UsageSlice>& slices) {
    for (const UsageSlice& slice : slices) {
      add(RecordHash(slice.from, slice.until, slice.amount, slice.mean_offset_seconds).value());
    }
  }
  template <typename Value>
  void add(const std::optional<Value>& value) {
    add(value.has_value());
    add(value.value_or(Value{}));
  }

  std::uint64_t value_ = 1;
};

}  // namespace

std::int64_t checksum_of(const Contents& contents) {
  std::uint64_t sum = 0;
  const auto count = [&sum](const auto&... values) { sum += RecordHash(values...).value(); };
  for (const PolicyUsage& policy : contents.state.policies) {
    const std::uint64_t key = RecordHash(policy.policy, policy.kind).value();
    count(key, policy.mark.charged_until, policy.mark.behind_since, policy.mark.cycles_behind,
          policy.last_decay);
    for (const ShareUsage& share : policy.shares) {
      count(key, share.share, share.total, share.decayed, share.group_offset, share.slices);
    }
  }
  for (const QueueTurn& turn : contents.state.turns) {
    count(turn.queue, turn.turn, turn.last_start, turn.starts_in_that_second);
  }
  for (const Rejections& job : contents.state.rejections) {
    count(job.job_id, job.count, job.last_rejected);
  }
  for (const auto& [key, edits] : contents.edits) {
    count(key.policy, key.kind, key.share, edits);
  }
  return static_cast<std::int64_t>(sum);
}

const PolicyUsage* find_policy(const SavedState& state, std::string_view name, PolicyKind kind) {
  const auto found = std::ranges::find_if(state.policies, [&](const PolicyUsage& policy) {
    return policy.kind == kind && policy.policy == name;
  });
  return found == state.policies.end() ? nullptr : &*found;
}

ShareIndex::ShareIndex(const PolicyUsage* policy) {
  if (policy != nullptr) {
    by_name_.reserve(policy->shares.size());
    for (const ShareUsage& share : policy->shares) {
      by_name_.emplace(share.share, &share);
    }
  }
}

const ShareUsage* ShareIndex::find(std::string_view share) const {
  const auto found = by_name_.find(share);
  return found == by_name_.end() ? nullptr : found->second;
}

}  // namespace runorder
