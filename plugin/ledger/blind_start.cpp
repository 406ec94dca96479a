#include "plugin/ledger/blind_start.h"

#include <utility>

#include "plugin/ledger/merge.h"

namespace runorder {
namespace {

template <typename Row>
std::vector<Row> copy_of(const Table<Row>& table) {
  std::vector<Row> rows;
  rows.reserve(table.size());
  for (std::uint32_t index = 0; index < table.size(); ++index) {
    rows.push_back(table[index]);
  }
  return rows;
}

}  // namespace

BlindStart::BlindStart(const CycleInput& input, SavedState state_after)
    : now_(input.now),
      pools_(copy_of(input.pools)),
      queues_(copy_of(input.queues)),
      resource_names_(input.resource_names.begin(), input.resource_names.end()),
      state_after_(std::move(state_after)) {
  const std::size_t width = resource_names_.size();
  for (JobIndex index = 0; index < input.jobs.size(); ++index) {
    const Job& job = input.jobs[index];
    if (job.state == JobState::running || job.state == JobState::finished) {
      runs_.push_back(job);
      const double* values = input.resource_values + index * width;
      resource_values_.insert(resource_values_.end(), values, values + width);
    }
  }
}

SavedState BlindStart::replay(const SavedState& stored, const Config& config, Names& names) const {
  Engine engine(config, names, stored);
  engine.run({now_, Table<Pool>(pools_), Table<Queue>(queues_), Table<Job>(runs_), resource_names_,
              resource_values_.data()},
             Mode::starts);
  return engine.state();
}

SavedState BlindStart::catch_up(const SavedState& stored, const Engine& engine,
                                Names& names) const {
  const SavedState replayed = replay(stored, engine.config(), names);
  SavedState state = engine.state();
  for (PolicyUsage& policy : state.policies) {
    const PolicyUsage* old = find_policy(stored, policy.policy, policy.kind);
    const PolicyUsage* history = find_policy(replayed, policy.policy, policy.kind);
    const PolicyUsage* first = find_policy(state_after_, policy.policy, policy.kind);
    if (old == nullptr || history == nullptr) {
      continue;
    }
    // If another process has charged the time since, adding ours would charge it twice.
    const bool follows = first != nullptr && old->mark.charged_until <= now_;
    policy = follows ? extend(*history, *first, policy, engine.config()) : *old;
  }
  return state;
}

}  // namespace runorder
