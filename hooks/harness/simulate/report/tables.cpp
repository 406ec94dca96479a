#include "hooks/harness/simulate/report/tables.h"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace runorder::harness::simulate {
namespace {

constexpr const char* no_value = "-";

std::string format_count(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t place = digits.size(); place > 3; place -= 3) digits.insert(place - 3, ",");
  return digits;
}

struct Measure {
  const char* title;
  const char* heading;
  Spread Figures::*spread;
  double Spread::*value;

  std::string of(const Figures& figures) const {
    if (figures.jobs == 0) return no_value;
    const double number = figures.*spread.*value;
    return spread == &Figures::wait ? format_duration(number) : format_slowdown(number);
  }
};

constexpr Measure mean_wait{"Wait, mean", "Mean wait", &Figures::wait, &Spread::mean};
constexpr Measure mean_slowdown{"Bounded slowdown, mean", "Mean slowdown", &Figures::slowdown,
                                &Spread::mean};
constexpr std::array measures{
    mean_wait,
    Measure{"Wait, median", "Median", &Figures::wait, &Spread::median},
    Measure{"Wait, 95th percentile", "95th", &Figures::wait, &Spread::p95},
    Measure{"Wait, longest", "Longest", &Figures::wait, &Spread::max},
    mean_slowdown,
    Measure{"Bounded slowdown, median", "Median", &Figures::slowdown, &Spread::median},
    Measure{"Bounded slowdown, 95th percentile", "95th", &Figures::slowdown, &Spread::p95},
};

using Groups = std::vector<GroupFigures> Outcome::*;

// The outcomes must all have the same groups.
FigureTable group_table(const std::string& kind, const std::vector<const Outcome*>& outcomes,
                        Groups groups, std::size_t most_groups, bool names_configs) {
  const bool has_targets = groups == &Outcome::shares;
  FigureTable table{.title = (has_targets ? "Shares, by " + kind : "Queues"),
                    .name_columns = names_configs ? 2U : 1U,
                    .headings = {has_targets ? "Share" : "Queue"}};
  if (names_configs) table.headings.emplace_back("Config");
  table.headings.insert(table.headings.end(), {"Jobs", "Utilisation"});
  if (has_targets) table.headings.insert(table.headings.end(), {"Delivered", "Target"});
  for (const Measure& measure : measures) table.headings.emplace_back(measure.heading);

  const std::size_t count = (outcomes.front()->*groups).size();
  for (std::size_t index = 0; index < std::min(count, most_groups); ++index) {
    for (const Outcome* outcome : outcomes) {
      const GroupFigures& group = (outcome->*groups)[index];
      auto& row = table.rows.emplace_back(1, outcome == outcomes.front() ? group.name : "");
      if (names_configs) row.push_back(outcome->name);
      row.insert(row.end(), {format_count(group.figures.jobs), format_percent(group.utilisation)});
      if (has_targets) {
        row.insert(row.end(), {format_percent(group.delivered),
                               group.target ? format_percent(*group.target) : no_value});
      }
      for (const Measure& measure : measures) row.push_back(measure.of(group.figures));
    }
  }
  if (count > most_groups) {
    table.footnote = fmt::format("These are the {} of {} with the most CPU time; --json has all.",
                                 most_groups, format_count(count));
  }
  return table;
}

}  // namespace

std::string format_duration(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 3 * hour) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 4 * day) return fmt::format("{:.1f} h", seconds / hour);
  return fmt::format("{:.1f} d", seconds / day);
}

std::string format_slowdown(double slowdown) { return fmt::format("{:.1f}", slowdown); }

std::string format_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string describe_trace(const Trace& trace) {
  cctz::time_zone zone = cctz::local_time_zone();
  if (!trace.timezone.empty()) cctz::load_time_zone(trace.timezone, &zone);
  const cctz::time_point<cctz::seconds> first{
      cctz::seconds(trace.origin + trace.jobs.front().submit)};
  return fmt::format(
      "{} job{} on {} CPUs, submitted over {} from {} ({})", format_count(trace.jobs.size()),
      trace.jobs.size() == 1 ? "" : "s", format_count(static_cast<std::size_t>(trace.ncpus)),
      format_duration(static_cast<double>(trace.jobs.back().submit - trace.jobs.front().submit)),
      cctz::format("%Y-%m-%d %H:%M", first, zone),
      trace.timezone.empty() ? cctz::format("%Z", first, zone) : trace.timezone);
}

std::vector<std::string> caveats(const Report& report) {
  std::vector<std::string> lines = report.trace.notes;
  for (std::size_t cause = 0; cause < skip_names.size(); ++cause) {
    const Skipped& skipped = report.trace.skipped.at(cause);
    if (skipped.count == 0) continue;
    lines.push_back(fmt::format("Skipped {}: {} (first on line {}).", format_count(skipped.count),
                                skip_names.at(cause).text, skipped.first_line));
  }
  for (const Outcome& outcome : report.outcomes) {
    for (const auto& [reason, count] : outcome.replay.never_started) {
      lines.push_back(fmt::format("Never started under {}, and left out of its figures: {} ({}).",
                                  outcome.name, format_count(count), reason));
    }
  }
  return lines;
}

FigureTable overview_table(const Report& report) {
  FigureTable table{.title = "Overall", .headings = {""}};
  for (const Outcome& outcome : report.outcomes) table.headings.push_back(outcome.name);
  const auto add = [&](std::string_view title,
                       const std::function<std::string(const Outcome&)>& cell) {
    auto& row = table.rows.emplace_back(1, std::string(title));
    for (const Outcome& outcome : report.outcomes) row.push_back(cell(outcome));
  };
  add("Jobs started", [](const Outcome& each) { return format_count(each.all.jobs); });
  for (const Measure& measure : measures) {
    add(measure.title, [&](const Outcome& each) { return measure.of(each.all); });
  }
  add("Lighter 80% of users: mean wait",
      [](const Outcome& each) { return mean_wait.of(each.light_users); });
  add("Lighter 80% of users: mean slowdown",
      [](const Outcome& each) { return mean_slowdown.of(each.light_users); });
  for (std::size_t use = 0; use < cpu_use_names.size(); ++use) {
    add(use == busy ? "Utilisation" : cpu_use_names.at(use).text, [&](const Outcome& each) {
      return format_percent(fraction(each.total.cpus.at(use), each.total.all_cpus()));
    });
  }
  return table;
}

std::vector<FigureTable> group_tables(const Report& report, std::size_t most_groups) {
  const bool names_configs = report.outcomes.size() > 1;
  std::vector<const Outcome*> outcomes;
  for (const Outcome& outcome : report.outcomes) outcomes.push_back(&outcome);
  std::vector tables{group_table("queue", outcomes, &Outcome::queues, most_groups, names_configs)};
  while (!outcomes.empty()) {
    const std::string share_by = outcomes.front()->share_by;
    const auto others = std::stable_partition(
        outcomes.begin(), outcomes.end(),
        [&](const Outcome* outcome) { return outcome->share_by == share_by; });
    tables.push_back(group_table(share_by, {outcomes.begin(), others}, &Outcome::shares,
                                 most_groups, names_configs));
    outcomes.erase(outcomes.begin(), others);
  }
  return tables;
}

}  // namespace runorder::harness::simulate
