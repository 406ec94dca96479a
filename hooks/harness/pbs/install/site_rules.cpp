#include "hooks/harness/pbs/install/site_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ctime>

#include "hooks/common/cycle_table.h"
#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/frame/program.h"
#include "hooks/harness/import/pbs/import_pbs.h"
#include "hooks/harness/pbs/install/sched_config.h"
#include "hooks/harness/text/terminal.h"
#include "hooks/harness/usage/usage_file.h"
#include "hooks/pbs/cycle/cycle.h"
#include "hooks/pbs/server/values.h"

namespace runorder::harness::pbs_install {
namespace {

// The scheduler's environment is this file alone.
std::string scheduler_timezone(const Site& site) {
  const std::string environment = content_of(site.conf.home + "/pbs_environment");
  for (const std::string_view line : pbs::split(environment, '\n')) {
    if (line.starts_with("TZ=")) return std::string(line.substr(line.starts_with("TZ=:") ? 4 : 3));
  }
  return {};
}

// pbsfs does not print it. The usage file has it after a tag and a version number.
std::int64_t last_decay(const Site& site, std::int64_t now) {
  constexpr std::size_t offset = 24;
  const std::string usage = content_of(site.sched_priv / "usage");
  std::int64_t time = 0;
  if (usage.starts_with("PBS_MAG!") && usage.size() >= offset + sizeof time) {
    std::memcpy(&time, usage.data() + offset, sizeof time);
  }
  return time > 0 && time < now ? time : now;
}

void seed_ledger(const Site& site, const host::Library& library, const std::string& config,
                 const std::vector<UsageEntry>& entries) {
  host::InstanceOptions options = instance_options(config, 0);
  options.default_state_path = site.folder / pbs::ledger_name;
  host::Instance instance(library, options);
  host::CycleTable table(instance);
  table.now = std::time(nullptr);
  table.add_pool("", 0);
  auto& seeds = table.usage_seeds.emplace();
  for (const UsageEntry& entry : entries) seeds.push_back({entry.share, entry.history});
  table.usage_as_of = last_decay(site, table.now);
  instance.run(table.cycle(), RUNORDER_MODE_RANK);
  instance.save();
}

}  // namespace

std::string import_site_rules(const Site& site, const Installation& installation,
                              const host::Library& library) {
  const auto former = [&](const std::string& name) {
    const auto kept = installation.former_settings.find(name);
    return kept != installation.former_settings.end() ? kept->second : site.setting(name);
  };
  PbsSite settings{
      .folder = site.sched_priv,
      .timezone = scheduler_timezone(site),
      .backfill_depth = pbs::parse_integer(former("server backfill_depth")),
      .job_sort_formula = former("server job_sort_formula"),
      .preempt_queue_prio = pbs::parse_integer(former("sched default preempt_queue_prio"))};
  if (settings.job_sort_formula.empty()) {
    settings.job_sort_formula = former("sched default job_sort_formula");
  }
  if (const std::string text = content_of(site.sched_config); remove_our_edits(text) != text) {
    if (!std::filesystem::exists(site.former_sched_config)) {
      throw std::runtime_error(site.former_sched_config.string() +
                               " is gone; run `runorder pbs uninstall` first, or pass --config");
    }
    settings.sched_config = site.former_sched_config;
  }
  const Imported imported = import_pbs(settings);
  validate(imported, library);
  std::ranges::for_each(imported.notes, print_warning);
  if (!settings.job_sort_formula.empty() &&
      !former("sched default job_sort_formula_threshold").empty()) {
    print_warning("job_sort_formula_threshold is not carried over: jobs below it will run");
  }
  return imported.config;
}

std::unique_ptr<host::Instance> open_pbs_calendar(const Site& site, const host::Library& library) {
  const Imported imported =
      import_pbs({.folder = site.sched_priv, .timezone = scheduler_timezone(site)});
  return std::make_unique<host::Instance>(
      library, host::InstanceOptions{.config_path = imported.source,
                                     .config_text = imported.config,
                                     .flags = RUNORDER_OPEN_READ_ONLY | RUNORDER_OPEN_NO_STATE});
}

std::optional<Change> carry_usage(const Site& site, host::Instance& rules,
                                  const host::Library& library, const std::string& config) {
  bool has_tree = false;
  rules.list_policies([&](const runorder_policy& policy) {
    has_tree = has_tree || policy.kind == RUNORDER_POLICY_TREE;
  });
  if (!has_tree || !std::filesystem::exists(site.sched_priv / "usage")) return std::nullopt;
  const auto read = [&site] {
    return read_pbsfs(output_of({site.conf.exec + "/sbin/pbsfs"}), "pbsfs");
  };
  const UsageFile usage = read();
  if (usage.entries.empty()) return std::nullopt;
  return Change{
      fmt::format("carry over the fair-share usage ({}) of {} entities from pbsfs", usage.pbs_units,
                  usage.entries.size()),
      [&site, library, config, read] { seed_ledger(site, library, config, read().entries); }};
}

}  // namespace runorder::harness::pbs_install
