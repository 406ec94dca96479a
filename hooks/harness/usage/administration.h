#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/harness/frame/command.h"
#include "hooks/harness/ordering/policies.h"
#include "hooks/harness/usage/usage_file.h"

namespace runorder::harness {

// The ledger that a `usage` command's options name, as it stands at --at.
class Administration {
 public:
  static std::vector<Option> options();

  // Throws if there is no ledger to work on, or it cannot be read.
  Administration(const Arguments& arguments, std::uint32_t open_flags);

  std::int64_t now() const { return now_; }
  // All of them, or the one that --policy names.
  const std::vector<ListedPolicy>& policies() const { return policies_; }
  // Throws unless just one policy can be meant.
  const ListedPolicy& only_policy() const;
  const ListedPolicy& only_tree() const;

  // If the ledger is new, lets it count all that ran before that time as charged.
  void begin_charging_at(std::int64_t time);
  // Clears the policies and then sets the entries, durably, and prints what changed.
  void change(const std::vector<std::string>& cleared, const std::vector<UsageEntry>& entries,
              std::ostream& out);

 private:
  bool prints_json_;
  std::int64_t now_;
  host::Instance instance_;
  std::vector<ListedPolicy> policies_;
};

}  // namespace runorder::harness
