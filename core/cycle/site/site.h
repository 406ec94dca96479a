#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "core/cycle/site/rejection_memory.h"
#include "core/cycle/site/turn_memory.h"
#include "core/shares/policy.h"

namespace runorder {

class TreePolicy;

// What the configuration says about one queue.
struct QueueSettings {
  QueueHours hours;
  PerPeriod<PolicyIndex> policy;
  PerPeriod<std::optional<int>> backfill_depth;
  std::vector<Policy*> charged_policies;
  std::uint64_t last_cycle = 0;  // in which the host passed it
};

// All that lasts from cycle to cycle: the configuration, and the usage and turns under it.
class Site {
 public:
  Site(Config site_config, Names& site_names);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  QueueSettings& settings_of(Name queue);
  SavedState save() const;
  void restore(const SavedState& state);

  const Config config;
  Names& names;
  std::vector<std::unique_ptr<Policy>> policies;
  TreePolicy* figure_tree = nullptr;  // where fairshare_* variables come from, if any are used
  std::vector<Name> site_resources;
  TurnMemory turns;
  RejectionMemory rejections;

 private:
  std::vector<Policy*> charged_everywhere_;
  std::unordered_map<Name, const QueueConfig*> configured_queues_;
  std::unordered_map<Name, QueueSettings> settings_;
  std::vector<PolicyUsage> dormant_;  // of policies that the configuration lacks
};

}  // namespace runorder
