#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <ostream>

#include "core/text/percent.h"
#include "hooks/harness/frame/input.h"
#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/ordering/commands.h"
#include "hooks/harness/ordering/periods.h"
#include "hooks/harness/ordering/policies.h"
#include "hooks/harness/snapshot/limits.h"
#include "hooks/harness/text/table.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

constexpr std::size_t changes_shown = 6;

struct Setting {
  std::string key;
  std::string prime;
  std::string non_prime;
  bool is_default = true;
};

struct PeriodChange {
  std::int64_t time = 0;
  std::uint32_t period = RUNORDER_PRIME;
};

struct Findings {
  std::int64_t now = 0;
  runorder_rules rules{};
  std::vector<PeriodChange> changes;
  std::vector<Setting> settings;
  std::vector<ListedPolicy> policies;
  std::vector<std::string> notices;
};

Findings examine(host::Instance& instance, std::int64_t now) {
  Findings found{.now = now, .rules = instance.get_rules(now)};
  for (auto time = found.rules.period_end;
       time <= most::time && found.changes.size() < changes_shown;) {
    const runorder_rules then = instance.get_rules(time);
    found.changes.push_back({time, then.period});
    time = then.period_end;
  }
  instance.list_settings([&found](const runorder_setting& setting) {
    found.settings.push_back(
        {setting.key, setting.prime_value, setting.non_prime_value, setting.is_default != 0});
  });
  instance.list_notices(now, [&found](std::string_view text) { found.notices.emplace_back(text); });
  found.policies = list_policies(instance, now);
  return found;
}

double due_fraction(const ListedPolicy& policy, const ListedShare& share) {
  return policy.is_tree ? share.figures.target : share.figures.configured_target;
}

void write_policy(const ListedPolicy& policy, JsonWriter& json) {
  write_settings(policy, json.begin_object());
  json.key("shares").begin_array();
  for (const ListedShare& share : policy.shares) {
    json.begin_object().field("name", share.name).field("weight", share.figures.weight);
    json.field("percent", 100 * due_fraction(policy, share)).end_object();
  }
  json.end_array().end_object();
}

void print_json(const Findings& found, std::ostream& out) {
  JsonWriter json(out);
  json.begin_object().field("now", found.now).field("period", period_code(found.rules.period));
  json.field("period_end", unless_never(found.rules.period_end)).key("changes").begin_array();
  for (const PeriodChange& change : found.changes) {
    json.begin_object().field("time", change.time);
    json.field("period", period_code(change.period)).end_object();
  }
  json.end_array().key("settings").begin_object();
  for (const Setting& setting : found.settings) {
    json.key(setting.key).begin_object().field("prime", setting.prime);
    json.field("non_prime", setting.non_prime).field("default", setting.is_default).end_object();
  }
  json.end_object().key("policies").begin_array();
  for (const ListedPolicy& policy : found.policies) write_policy(policy, json);
  json.end_array().key("notices").begin_array();
  for (const std::string& notice : found.notices) json.value(notice);
  json.end_array().end_object();
}

std::string summary_of(const runorder_rules& rules) {
  const char* queues = rules.by_queue != 0 ? "queue by queue" : "all queues as one";
  std::string summary = rules.round_robin != 0 ? "round robin over the queues" : queues;
  summary += rules.fair_share != 0 ? "; fair share" : "; no fair share";
  if (rules.has_reserve != 0) summary += " with a reserve";
  if (rules.strict_ordering != 1) return summary + "; a job that cannot start is passed over";
  if (rules.backfill_depth == 0) return summary + "; strict ordering";
  return fmt::format("{}; strict ordering, with backfill to depth {}", summary,
                     rules.backfill_depth);
}

void print_settings(const std::vector<Setting>& settings, std::ostream& out) {
  const bool differs = std::ranges::any_of(
      settings, [](const Setting& setting) { return setting.prime != setting.non_prime; });
  Table table({{"OPTION"}, {differs ? "PRIME" : "VALUE"}, {differs ? "NON-PRIME" : ""}});
  for (const Setting& setting : settings) {
    const bool is_same = setting.prime == setting.non_prime;
    table.add(
        {setting.key, setting.prime, is_same ? differs ? "the same" : "" : setting.non_prime});
  }
  if (!table.empty()) table.print(out << '\n');
}

void print_reserve(std::uint32_t compute_reservation, std::ostream& out) {
  const auto kept = [=](int active) {
    return fmt::format("{:.3g}%", 100 * std::pow(compute_reservation / 100.0, active));
  };
  out << fmt::format(
      "Kept free for newcomers: {}, {} and {} of the CPUs with 1, 2 and 3 active shares.\n",
      kept(1), kept(2), kept(3));
}

void print_policy(const ListedPolicy& policy, std::ostream& out) {
  out << '\n' << heading_of(policy);
  Table table({{"SHARE"}, {weight_heading(policy), Align::right}, {"COMES TO", Align::right}});
  for (const ListedShare& share : policy.shares) {
    if (share.figures.depth == 0) continue;
    table.add({label_of(policy, share), show_number(share.figures.weight),
               show_percent(due_fraction(policy, share))});
  }
  if (table.empty()) {
    out << "It lists no shares, so all weigh the same.\n";
  } else {
    table.print(out);
  }
  if (!table.empty() && !policy.is_tree) {
    out << "A lower weight gets more. The percentages hold while just these shares are all "
           "active;\n"
           "any other has the weight 1.\n";
  }
  if (policy.compute_reservation > 0) print_reserve(policy.compute_reservation, out);
}

void print_tables(const Findings& found, const SiteClock& clock, std::ostream& out) {
  out << clock.describe(found.now, found.rules.period, found.rules.period_end) << '\n'
      << "In force: " << summary_of(found.rules) << ".\n";
  print_settings(found.settings, out);
  Table changes({{"FROM"}, {"PERIOD"}});
  for (const PeriodChange& change : found.changes) {
    changes.add({clock.show(change.time), period_words(change.period)});
  }
  if (!changes.empty()) changes.print(out << '\n');
  for (const ListedPolicy& policy : found.policies) print_policy(policy, out);
  if (!found.notices.empty()) out << '\n';
  for (const std::string& notice : found.notices) out << "Note: " << printable(notice) << '\n';
}

void check(const Arguments& arguments, std::ostream& out) {
  const std::int64_t now = arguments.integer("now", 0, most::time).value_or(std::time(nullptr));
  host::Instance instance =
      open_instance(arguments, RUNORDER_OPEN_READ_ONLY | RUNORDER_OPEN_NO_STATE);
  Findings found = examine(instance, now);
  if (arguments.has("json")) {
    print_json(found, out);
    return;
  }
  if (!arguments.has("all")) {
    std::erase_if(found.settings, [](const Setting& setting) { return setting.is_default; });
  }
  out << printable(input_name(arguments.text("config"))) << " is valid.\n";
  print_tables(found, SiteClock(instance), out);
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "Validate a configuration, and show the rules that it comes to",
      .example = "runorder check --config site.conf",
      .options = {config_option(),
                  {"now", "TIME", "Show the rules at this time, in epoch seconds"},
                  {"all", "", "Also list the options that have their default"},
                  json_option(),
                  plugin_option()},
      .run = check,
  };
}

}  // namespace runorder::harness
