#include "hooks/harness/import/pbs/import_pbs.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "core/calendar/pbs_holidays.h"
#include "core/calendar/week_summary.h"
#include "core/config/variable.h"
#include "core/formula/formula.h"
#include "core/text/ascii.h"
#include "hooks/harness/import/config_writer.h"
#include "hooks/harness/import/pbs/dedicated_time.h"
#include "hooks/harness/import/pbs/resource_group.h"
#include "hooks/harness/import/pbs/sched_config.h"
#include "hooks/harness/import/pbs/variables.h"

namespace runorder::harness {
namespace {

using namespace pbs_import;
using Value = ConfigValue;

constexpr std::string_view policy_name = "pbs";

// All that was read.
struct Scheduler {
  PbsSite site;
  SchedConfig config;
  PbsHolidays holidays;
  std::vector<LocalWindow> dedicated;
  std::vector<ShareNode> tree;
};

template <typename Option, typename Convert>
Value per_period(const PerPeriod<Option>& option, Convert convert) {
  return Value::per_period(convert(option.prime), convert(option.non_prime));
}

Value per_period(PerPeriod<bool> option) { return per_period(option, Value::boolean); }

bool ever(PerPeriod<bool> option) { return option.prime || option.non_prime; }

void add_variables(const std::string& formula_text, std::set<std::string>& names) {
  const Formula formula(formula_text);
  names.insert(formula.variables().begin(), formula.variables().end());
}

std::set<std::string> variables_that_sort(const Scheduler& pbs) {
  std::set<std::string> names;
  if (!pbs.site.job_sort_formula.empty()) {
    add_variables(pbs.site.job_sort_formula, names);
  }
  for (const Period period : both_periods) {
    for (const JobSortKey& key : pbs.config.job_sort_key[period]) {
      names.insert(key.variable);
    }
  }
  return names;
}

// PBS's fair-share variables work with fair share off.
bool uses_tree(const Scheduler& pbs) {
  return ever(pbs.config.fair_share) ||
         std::ranges::any_of(variables_that_sort(pbs), [](const std::string& name) {
           const std::optional<Variable> variable = find_variable(name, {});
           return variable && needs_share_tree(variable->field);
         });
}

// A tree that is not in use is kept, ready to be turned on.
bool has_policy(const Scheduler& pbs) { return uses_tree(pbs) || !pbs.tree.empty(); }

std::vector<std::string> site_resources(const Scheduler& pbs) {
  std::set<std::string> names = variables_that_sort(pbs);
  if (has_policy(pbs)) {
    add_variables(pbs.config.fairshare_usage_res, names);
  }
  std::erase_if(names, is_built_in_variable);
  return {names.begin(), names.end()};
}

// Jobs that tie on a key tie on it again, so only its first use counts.
Value sort_keys(const std::vector<JobSortKey>& keys) {
  std::set<std::string> seen;
  std::vector<std::string> texts;
  for (const JobSortKey& key : keys) {
    if (seen.insert(key.variable).second) {
      texts.push_back(key.variable + ' ' + key.direction);
    }
  }
  return Value::texts(texts);
}

void write_order(const Scheduler& pbs, ConfigWriter& out) {
  const SchedConfig& config = pbs.config;
  out.section("Order");
  out.set("round_robin", per_period(config.round_robin));
  out.set("by_queue", per_period(config.by_queue));
  if (ever(config.preemptive_sched)) {
    out.comment("From preemptive_sched. Express jobs go first; preempting is left to the host.");
    out.set("express_queues", per_period(config.preemptive_sched));
  }
  if (pbs.site.preempt_queue_prio) {
    out.set("express_priority", Value::integer(*pbs.site.preempt_queue_prio));
  }
  if (const std::vector<std::string> names = site_resources(pbs); !names.empty()) {
    out.set("site_resources", Value::texts(names));
  }
  if (!pbs.site.job_sort_formula.empty()) {
    out.set("formula", Value::text(pbs.site.job_sort_formula));
  }
  out.set("sort_keys", per_period(config.job_sort_key, sort_keys));
}

void write_backfill_depth(const Scheduler& pbs, ConfigWriter& out) {
  if (pbs.site.backfill_depth) {
    out.set("backfill_depth", Value::integer(*pbs.site.backfill_depth));
  } else if (ever(pbs.config.strict_ordering)) {
    out.comment("PBS's default; `qmgr -c 'list server'` shows whether the site has set another.");
    out.set("backfill_depth", Value::integer(1));
  } else {
    // As a setting, it would draw a notice that it has no effect on every load.
    out.comment("If you turn strict_ordering on, add PBS's default: backfill_depth = 1;");
  }
}

void write_starting(const Scheduler& pbs, ConfigWriter& out) {
  const SchedConfig& config = pbs.config;
  out.section("Strict ordering and backfill");
  out.set("strict_ordering", per_period(config.strict_ordering));
  if (ever(config.strict_fifo)) {
    out.set("strict_per_queue", per_period(config.strict_fifo));
  }
  write_backfill_depth(pbs, out);
  if (!config.backfill.prime || !config.backfill.non_prime) {
    out.set("backfill", per_period(config.backfill));
  }
  if (ever(config.backfill_prime)) {
    out.set("backfill_prime", per_period(config.backfill_prime));
  }
  if (config.prime_spill.prime != 0 || config.prime_spill.non_prime != 0) {
    out.set("prime_spill_seconds", per_period(config.prime_spill, Value::integer));
  }
  if (config.prime_exempt_anytime_queues) {
    out.set("prime_exempt_anytime_queues", Value::boolean(true));
  }
  if (!config.resources.empty()) {
    std::vector<std::string> counted{"ncpus", "mem", "ngpus"};
    std::erase_if(counted, [&](const auto& name) { return !config.resources.contains(name); });
    out.set("resources", Value::texts(counted));
  }
  if (config.max_job_check != 0) {
    out.set("max_job_check", Value::integer(config.max_job_check));
  }
}

Value prime_hours(const WeekHours& week) {
  ConfigValue::Settings days;
  for (const auto& [key, hours] : summarise(week)) {
    days.emplace_back(key, Value::text(to_text(hours)));
  }
  return Value::group(days);
}

void write_holidays(const PbsHolidays& holidays, ConfigWriter& out) {
  if (holidays.year == 0) {
    out.comment("With no YEAR in a holidays file, it is always prime time.");
    return;
  }
  out.set("prime_hours", prime_hours(holidays.schedule.week));
  std::vector<Value> days;
  for (const int day : holidays.schedule.holidays.days_of_year) {
    days.push_back(Value::integer(day));
  }
  out.set("holiday_days", Value::array(days));
  out.set("holiday_year", Value::integer(holidays.year));
}

Value local_time(cctz::civil_second time) {
  const cctz::time_zone utc;
  const char* format = time.second() == 0 ? "%Y-%m-%d %H:%M" : "%Y-%m-%d %H:%M:%S";
  return Value::text(cctz::format(format, cctz::convert(time, utc), utc));
}

void write_calendar(const Scheduler& pbs, ConfigWriter& out) {
  out.section("Calendar");
  if (!pbs.site.timezone.empty()) {
    out.set("timezone", Value::text(pbs.site.timezone));
  }
  write_holidays(pbs.holidays, out);
  std::vector<Value> windows;
  windows.reserve(pbs.dedicated.size());
  for (const LocalWindow& window : pbs.dedicated) {
    windows.push_back(
        Value::group({{"start", local_time(window.start)}, {"end", local_time(window.end)}}));
  }
  if (!windows.empty()) {
    out.set("dedicated_windows", Value::list(windows));
  }
  out.set("prime_queue_prefix", Value::text(pbs.config.primetime_prefix));
  out.set("non_prime_queue_prefix", Value::text(pbs.config.nonprimetime_prefix));
  out.set("dedicated_queue_prefix", Value::text(pbs.config.dedicated_prefix));
}

Value tree_nodes(const std::vector<ShareNode>& tree) {
  std::vector<Value> nodes;
  nodes.reserve(tree.size());
  for (const ShareNode& node : tree) {
    nodes.push_back(
        Value::group({{"name", Value::text(node.name)},
                      {"parent", Value::text(node.parent.empty() ? "root" : node.parent)},
                      {"shares", Value::integer(node.shares)}}));
  }
  return Value::list(nodes);
}

void write_fair_share(const Scheduler& pbs, ConfigWriter& out) {
  const SchedConfig& config = pbs.config;
  if (!has_policy(pbs)) {
    out.section("Fair share is off and the tree is empty, so fairshare_* settings are left out.");
    return;
  }
  out.section("Fair share");
  out.set("fair_share", per_period(config.fair_share,
                                   [](bool on) { return Value::text(on ? policy_name : ""); }));
  const Value policy = Value::group({
      {"name", Value::text(policy_name)},
      {"kind", Value::text("tree")},
      {"share_by", Value::text(config.share_by)},
      {"usage", Value::text(config.fairshare_usage_res)},
      {"decay_seconds", Value::integer(config.fairshare_decay_time)},
      {"decay_factor", Value::number(config.fairshare_decay_factor)},
      {"unknown_shares", Value::integer(config.unknown_shares)},
      {"enforce_no_shares", Value::boolean(config.fairshare_enforce_no_shares)},
      {"tree", tree_nodes(pbs.tree)},
  });
  out.set("policies", Value::list({policy}));
}

std::string write_config(const Scheduler& pbs) {
  ConfigWriter out;
  out.comment("Imported from PBS by `runorder import pbs`. It needs no other file.");
  write_order(pbs, out);
  write_starting(pbs, out);
  write_calendar(pbs, out);
  write_fair_share(pbs, out);
  if (!pbs.config.without_bearing.empty()) {
    out.section("These settings of sched_config have no bearing on the order:");
  }
  for (const std::string& setting : pbs.config.without_bearing) {
    out.comment("  " + setting);
  }
  return out.text();
}

void check_formula(std::string& text, std::vector<std::string>& notes) {
  text = std::string(ascii::trim(text));
  if (text.empty()) {
    return;
  }
  try {
    const Formula formula(text);
    for (const std::string& name : formula.variables()) {
      if (const std::optional<std::string> remark = remark_on_variable(name)) {
        notes.push_back("job_sort_formula: " + *remark);
      }
    }
  } catch (const FormulaError& error) {
    throw std::runtime_error(std::string("job_sort_formula: ") + error.what());
  }
}

Scheduler read_scheduler(const PbsSite& site, std::vector<std::string>& notes) {
  const std::filesystem::path folder = site.folder;
  const SourceFile config(
      site.sched_config.empty() ? (folder / "sched_config").string() : site.sched_config, notes);
  const SourceFile holidays(folder / "holidays", notes);
  const SourceFile dedicated(folder / "dedicated_time", notes);
  const SourceFile groups(folder / "resource_group", notes);
  if (!config.exists() && !holidays.exists() && !dedicated.exists() && !groups.exists()) {
    throw std::runtime_error(site.folder +
                             ": not a folder with a sched_config, holidays, resource_group or "
                             "dedicated_time; name the scheduler's, $PBS_HOME/sched_priv");
  }
  Scheduler pbs{site, read_sched_config(config), parse_pbs_holidays(holidays.text())};
  for (const LineRemark& remark : pbs.holidays.remarks) {
    holidays.note(remark.line, remark.text);
  }
  pbs.dedicated = read_dedicated_time(dedicated);
  pbs.tree = read_resource_group(groups);
  check_formula(pbs.site.job_sort_formula, notes);
  if (std::error_code ignored;
      uses_tree(pbs) && std::filesystem::exists(folder / "usage", ignored)) {
    notes.push_back((folder / "usage").string() +
                    ": past usage is not part of a configuration; `runorder pbs install` carries "
                    "it over, and so does `pbsfs | runorder usage import`");
  }
  return pbs;
}

}  // namespace

Imported import_pbs(const PbsSite& site) {
  Imported imported{.source = site.folder};
  imported.config = write_config(read_scheduler(site, imported.notes));
  return imported;
}

}  // namespace runorder::harness
