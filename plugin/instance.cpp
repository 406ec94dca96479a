#include "plugin/instance.h"

#include <filesystem>
#include <system_error>
#include <utility>

#include "core/model/input_error.h"
#include "plugin/files.h"
#include "plugin/ledger/state_error.h"

namespace runorder {
namespace {

LoadedConfig load(const Options& options) {
  if (options.config_text || options.config_path.empty()) {
    return load_config_text(options.config_text.value_or(""), options.config_path);
  }
  return load_config_file(options.config_path);
}

// A daemon may change its working directory after it has opened us.
Options with_absolute_paths(Options options) {
  for (std::string* path :
       {&options.config_path, &options.state_path, &options.default_state_path}) {
    if (!path->empty()) {
      *path = std::filesystem::absolute(*path).string();
    }
  }
  return options;
}

// The configuration's reader sees to its own state_file, but not to a path from the host.
void refuse_writing_over(const std::string& ledger, const PluginSettings& plugin) {
  const auto normal = [](const std::filesystem::path& path) { return path.lexically_normal(); };
  if (normal(ledger) == normal(plugin.metrics_file) || normal(ledger) == normal(plugin.log_file)) {
    throw ConfigError(place_in(ledger, 0) +
                      "the usage ledger is also the metrics_file or log_file, "
                      "which would destroy it; give each a path of its own");
  }
}

std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) {
    pointers.push_back(text.c_str());
  }
  return pointers;
}

}  // namespace

Instance::Instance(const Options& options)
    : Instance(with_absolute_paths(options), load(options)) {}

Instance::Instance(Options options, LoadedConfig loaded)
    : options_(std::move(options)),
      engine_(std::move(loaded.config), names_),
      plugin_(std::move(loaded.plugin)),
      settings_(std::move(loaded.settings)),
      notices_(std::move(loaded.notices)),
      site_resources_(c_strings(engine_.config().site_resources)),
      log_(make_log(plugin_)),
      ledger_(make_ledger(plugin_)) {
  if (ledger_) {
    read_ledger();
  }
}

Log Instance::make_log(const PluginSettings& plugin) const {
  return {options_.log, options_.access == Access::write ? plugin.log_file : "", plugin.log_level};
}

std::unique_ptr<Ledger> Instance::make_ledger(const PluginSettings& plugin) const {
  for (const std::string* path :
       {&options_.state_path, &plugin.state_file, &options_.default_state_path}) {
    if (options_.uses_ledger && !path->empty()) {
      refuse_writing_over(*path, plugin);
      return std::make_unique<Ledger>(*path, options_.lock_wait);
    }
  }
  return nullptr;
}

void Instance::read_ledger() try {
  const LedgerFound found = ledger_->load(engine_, names_);
  if (found == LedgerFound::usage) {
    return;
  }
  const bool is_new = found == LedgerFound::nothing;
  const bool is_expected = is_new && options_.access == Access::write;
  log_.write_once(is_expected ? LogLevel::info : LogLevel::warning,
                  "usage ledger " + ledger_->path() +
                      (is_new ? " does not exist yet" : " is an empty file") +
                      "; usage starts at zero");
} catch (const StateError& error) {
  health_.ledger_ok = false;
  log_.write_once(LogLevel::error, error.what());
}

LoadedConfig Instance::load_again() {
  const bool was_good = std::exchange(health_.config_ok, false);
  try {
    return load(options_);
  } catch (const ConfigError& error) {
    // Else the log's last word could be "reloaded", if the same slip was made within the hour.
    if (was_good) {
      log_.write_anew(LogLevel::error, error.what());
    }
    throw;
  }
}

void Instance::reload() {
  require_no_cycle("reload");
  LoadedConfig loaded = load_again();
  Engine engine(std::move(loaded.config), names_, engine_.state());
  std::vector<const char*> site_resources = c_strings(engine.config().site_resources);
  Log log = make_log(loaded.plugin);
  const bool keeps_log =
      loaded.plugin.log_file == plugin_.log_file && loaded.plugin.log_level == plugin_.log_level;
  std::unique_ptr<Ledger> ledger = make_ledger(loaded.plugin);
  const bool keeps_ledger = ledger && ledger_ && ledger->path() == ledger_->path();

  // Nothing from here on can fail.
  if (has_result_) {
    metrics_.take_result(result_);
  }
  has_result_ = false;
  engine_ = std::move(engine);
  plugin_ = std::move(loaded.plugin);
  settings_ = std::move(loaded.settings);
  notices_ = std::move(loaded.notices);
  site_resources_ = std::move(site_resources);
  if (!keeps_log) {
    log_ = std::move(log);
  }
  if (!keeps_ledger) {
    ledger_ = std::move(ledger);
    health_.ledger_ok.reset();
  }
  next_notices_ = 0;
  health_.config_ok = true;
  log_.write(LogLevel::info, "the configuration was reloaded");
}

void Instance::save() {
  require_no_cycle("save");
  try {
    synchronise_ledger();
  } catch (const StateError&) {
    try {
      write_metrics();  // they are how a site hears of it
    } catch (const std::system_error& metrics_error) {
      log_.write_once(LogLevel::error, metrics_error.what());
    }
    throw;
  }
  write_metrics();
}

void Instance::synchronise_ledger() {
  if (!ledger_) {
    return;
  }
  const bool had_failed = health_.ledger_ok == false;
  health_.ledger_ok = false;
  ledger_->synchronise(engine_, names_, options_.access);
  health_.ledger_ok = true;
  if (had_failed) {
    log_.write_once(LogLevel::info, "the usage ledger works again");
  }
}

void Instance::write_metrics() {
  if (plugin_.metrics_file.empty() || options_.access == Access::read) {
    return;
  }
  if (has_result_) {
    metrics_.take_result(result_);
  }
  // A process without a cycle, such as an administrator's, must not wipe out the host's figures.
  if (last_now_) {
    replace_file(plugin_.metrics_file, metrics_.text(engine_, *last_now_, health_));
  }
}

void Instance::set_usage(std::span<const UsageChange> changes, Time now) {
  require_no_cycle("set_usage");
  if (ledger_) {  // a reset must reach every share that the file has
    ledger_->synchronise(engine_, names_, Access::read);
  }
  std::set<ShareKey> shares = apply_usage_changes(engine_, names_, changes, now);
  if (ledger_) {
    ledger_->note_edits(shares);
  }
}

void Instance::require_no_cycle(const char* call) const {
  if (engine_.in_cycle()) {
    throw InputError(std::string(call) + "() was called during a cycle; call end() first");
  }
}

void Instance::require_result() const {
  if (!has_result_) {
    throw InputError("there is no ended cycle to ask about; call run(), or end(), first");
  }
}

template <typename Step>
auto Instance::timed(Step step) {
  using Clock = std::chrono::steady_clock;
  if (plugin_.metrics_file.empty()) {
    return step();
  }
  struct Stopwatch {
    Clock::duration* total;
    Clock::time_point start = Clock::now();
    ~Stopwatch() { *total += Clock::now() - start; }
  } stopwatch{&cycle_duration_};
  return step();
}

void Instance::forget_cycle() {
  if (engine_.in_cycle()) {
    engine_.end();
  }
  has_result_ = false;
  cycle_duration_ = {};
}

const CycleResult& Instance::run(CycleInput input, Mode mode) {
  input_ = std::move(input);
  return note_ended(timed([&] { return engine_.run(input_, mode); }));
}

void Instance::begin(CycleInput input, Mode mode) {
  input_ = std::move(input);
  timed([&] { engine_.begin(input_, mode); });
}

JobIndex Instance::next() {
  return timed([&] { return engine_.next(); });
}

void Instance::report(Outcome outcome) {
  timed([&] { engine_.report(outcome); });
}

const CycleResult& Instance::end() {
  return note_ended(timed([&] { return engine_.end(); }));
}

const CycleResult& Instance::note_ended(const CycleResult& result) {
  last_now_ = input_.now;
  if (ledger_) {
    ledger_->note_cycle(input_, engine_);
  }
  result_ = result;
  metrics_.count_cycle(cycle_duration_);
  cycle_log_.note(log_, engine_, input_, result_);
  if (input_.now >= next_notices_) {
    log_notices();
  }
  has_result_ = true;
  return result_;
}

void Instance::log_notices() {
  constexpr std::size_t most_notices = 10;  // more would crowd faults out of the log
  std::vector<std::string> notices = notices_at(notices_, input_.now);
  if (notices.size() > most_notices) {
    notices.resize(most_notices);
    notices.emplace_back("`runorder check` has further notices");
  }
  for (const std::string& notice : notices) {
    log_.write_once(LogLevel::warning, notice);
  }
  next_notices_ = input_.now + seconds_per_day;
}

std::string Instance::describe(JobIndex job) {
  require_result();
  return engine_.describe(job);
}

std::string Instance::explain(JobIndex job) {
  require_result();
  return engine_.explain(job);
}

}  // namespace runorder
