#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/engine.h"
#include "plugin/config/load_config.h"
#include "plugin/ledger/ledger.h"
#include "plugin/ledger/usage_changes.h"
#include "plugin/report/cycle_log.h"
#include "plugin/report/log.h"
#include "plugin/report/metrics.h"

namespace runorder {

// The public header documents these, as runorder_options.
struct Options {
  std::string config_path;
  std::optional<std::string> config_text;
  std::string state_path;
  std::string default_state_path;
  Access access = Access::write;
  bool uses_ledger = true;
  std::chrono::milliseconds lock_wait = std::chrono::seconds(10);
  HostLog log;
};

// An engine joined to its configuration file, ledger, log and metrics.
class Instance {
 public:
  explicit Instance(const Options& options);

  void reload();
  void save();
  void set_usage(std::span<const UsageChange> changes, Time now);

  // Call it before anything about a new cycle can fail: the host's old tables may be gone.
  void forget_cycle();
  const CycleResult& run(CycleInput input, Mode mode);
  void begin(CycleInput input, Mode mode);
  JobIndex next();
  void report(Outcome outcome);
  const CycleResult& end();
  std::string describe(JobIndex job);
  std::string explain(JobIndex job);

  void count_failure() noexcept { metrics_.count_failure(); }
  void log_failure(const char* message) noexcept { log_.write_once(LogLevel::error, message); }

  Names& names() { return names_; }
  const Engine& engine() const { return engine_; }
  const std::vector<SettingRow>& settings() const { return settings_; }
  const std::vector<Notice>& notices() const { return notices_; }
  const std::vector<const char*>& site_resources() const { return site_resources_; }
  const char* state_path() const { return ledger_ ? ledger_->path().c_str() : ""; }

 private:
  Instance(Options options, LoadedConfig loaded);
  Log make_log(const PluginSettings& plugin) const;
  std::unique_ptr<Ledger> make_ledger(const PluginSettings& plugin) const;
  LoadedConfig load_again();
  void read_ledger();
  void synchronise_ledger();
  void write_metrics();
  void require_no_cycle(const char* call) const;
  void require_result() const;
  template <typename Step>
  auto timed(Step step);
  const CycleResult& note_ended(const CycleResult& result);
  void log_notices();

  Options options_;
  Names names_;
  Engine engine_;
  PluginSettings plugin_;
  std::vector<SettingRow> settings_;
  std::vector<Notice> notices_;
  std::vector<const char*> site_resources_;
  Log log_;
  std::unique_ptr<Ledger> ledger_;
  CycleLog cycle_log_;
  Metrics metrics_;
  Health health_;

  bool has_result_ = false;
  CycleInput input_;
  CycleResult result_;
  std::optional<Time> last_now_;
  std::chrono::steady_clock::duration cycle_duration_{};
  Time next_notices_ = 0;
};

}  // namespace runorder
