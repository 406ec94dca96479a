#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/config/config.h"
#include "core/model/cycle_input.h"
#include "core/model/cycle_result.h"
#include "core/model/saved_state.h"
#include "core/shares/share_report.h"

namespace runorder {

// The core's one entrance: a configuration, the usage under it, and the cycle in progress.
// Misuse throws InputError. After any exception the cycle is over, and the engine is usable with
// its usage whole.
class Engine {
 public:
  // `names` must outlive the engine. To reload, build another from this one's state(). Usage of
  // policies that the configuration lacks is carried along untouched.
  Engine(Config config, Names& names, const SavedState& state = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  const Config& config() const;

  CycleResult run(CycleInput input, Mode mode);

  void begin(CycleInput input, Mode mode);
  JobIndex next();
  void report(Outcome outcome);
  CycleResult end();
  bool in_cycle() const;

  // About the last ended cycle, whose tables must still be there.
  std::string describe(JobIndex job);
  std::string explain(JobIndex job);

  std::vector<ShareReport> shares(PolicyIndex policy, Time now) const;

  SavedState state() const;
  // Replaces the state, all or nothing. The last cycle's result stays valid. Not during a cycle.
  void restore(const SavedState& state);
  // Replaces one share's history by `amount` as of `now`: decayed usage in a tree, where it must be
  // a leaf, and charge-seconds in a flat policy. Not during a cycle.
  void set_usage(PolicyIndex policy, std::string_view share, double amount, Time now);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace runorder
