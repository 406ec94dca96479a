#include "hooks/harness/import/pbs/sched_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/text/ascii.h"
#include "hooks/harness/import/pbs/sched_config_keys.h"

namespace runorder::harness::pbs_import {
namespace {

using namespace std::string_view_literals;

// Other schedulers have a file of this name. Read as OpenPBS would, it gives an order nobody has.
void refuse_foreign(const std::vector<SchedConfigLine>& lines, const SourceFile& file) {
  const auto named = [&](std::string_view name) {
    return std::ranges::find(lines, name, &SchedConfigLine::name);
  };
  if (const auto sort_by = named("sort_by");
      sort_by != lines.end() && named("primetime_prefix") == lines.end()) {
    throw std::runtime_error(fmt::format(
        "{}:{}: sort_by marks this as Torque's sched_config, and Torque orders jobs by other rules "
        "than OpenPBS. To import the rest by OpenPBS's rules, replace that line with its "
        "equivalent, such as job_sort_key: \"cput LOW\" for shortest_job_first",
        file.path(), sort_by->source.number));
  }
  constexpr std::size_t enough_to_tell = 10;
  const auto known = static_cast<std::size_t>(std::ranges::count_if(
      lines, [](const auto& line) { return is_sched_config_key(ascii::to_lower(line.name)); }));
  if (lines.size() >= enough_to_tell && known * enough_to_tell < lines.size()) {
    throw std::runtime_error(fmt::format(
        "{}:{}: not a PBS sched_config: OpenPBS has no such setting on {} of its {} lines. It may "
        "be for one of Torque's other schedulers, whose rules cannot be imported",
        file.path(), lines.front().source.number, lines.size() - known, lines.size()));
  }
}

// Here we depart from PBS (test: AMissingPrefixMatchesNoQueue).
void note_missing_prefixes(const SchedConfig& config, const SourceFile& file) {
  std::vector<std::string_view> missing;
  for (const auto& [name, prefix] : {std::pair{"primetime_prefix"sv, config.primetime_prefix},
                                     std::pair{"nonprimetime_prefix"sv, config.nonprimetime_prefix},
                                     std::pair{"dedicated_prefix"sv, config.dedicated_prefix}}) {
    if (prefix.empty()) {
      missing.push_back(name);
    }
  }
  if (!missing.empty()) {
    file.note(0, fmt::format("no {}: in PBS a missing prefix matches every queue, which stops them "
                             "all outside that time; in runorder it matches none",
                             fmt::join(missing, ", ")));
  }
}

}  // namespace

SchedConfig read_sched_config(const SourceFile& file) {
  SchedConfig config;
  if (!file.exists()) {
    file.note(0,
              "no such file; PBS's defaults apply, but no queue has a prime or dedicated prefix");
    return config;
  }
  const std::vector<SchedConfigLine> lines = read_sched_config_lines(file);
  refuse_foreign(lines, file);
  for (const SchedConfigLine& line : lines) {
    apply_line(line, file, config);
  }
  note_missing_prefixes(config, file);
  return config;
}

}  // namespace runorder::harness::pbs_import
