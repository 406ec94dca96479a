#include "hooks/harness/import/pbs/sched_config_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <cstdlib>

#include "core/formula/formula.h"
#include "core/text/ascii.h"
#include "hooks/harness/import/pbs/variables.h"

namespace runorder::harness::pbs_import {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t largest_number = INT32_MAX;

// A line with a known name and a value, on its way into the settings.
struct Setting {
  const SchedConfigLine& line;
  const std::string& value;
  const SourceFile& file;
  SchedConfig& config;

  void note(std::string_view remark) const { file.note(line.source, remark); }
  void drop(std::string_view cause) const { note(fmt::format("dropped, as in PBS: {}", cause)); }

  void list_as_without_bearing() const {
    config.without_bearing.push_back(fmt::format("{}: {}", line.name, value));
  }

  template <typename Value>
  void assign(PerPeriod<Value>& option, Value content) const {
    for (const Period period : both_periods) {
      if (line.applies_in(period)) {
        option[period] = content;
      }
    }
  }

  template <typename Value>
  void assign(Value& option, Value content) const {
    option = std::move(content);
  }
};

// `no` and `off` are true to PBS, and stay so (test: WordsThatPbsMisreadsKeepItsReading).
template <auto member>
void read_boolean(const Setting& setting) {
  const bool truth = setting.line.number() != 0;
  const bool is_plain =
      setting.line.is_whole_number() || boost::iequals(setting.value, truth ? "true" : "false");
  if (!is_plain) {
    setting.note(fmt::format(
        "PBS reads the value \"{}\" as {}, and so does the import; {}", setting.value, truth,
        setting.value == ":" ? "remove the space before the colon" : "write true or false"));
  }
  setting.assign(setting.config.*member, truth);
}

template <auto member>
void read_text(const Setting& setting) {
  if (setting.value == ":") {
    setting.note("PBS takes the colon for the value, and so does the import; remove the space");
  }
  setting.config.*member = setting.value;
}

template <auto member>
void read_time(const Setting& setting) {
  const std::optional<double> amount = setting.line.seconds();
  if (!amount) {
    setting.note("dropped: PBS finds no time in it; write HH:MM:SS");
    return;
  }
  const auto seconds = static_cast<Seconds>(std::min<double>(*amount, largest_number));
  if (std::ranges::count(setting.value, ':') != 2) {
    setting.note(fmt::format("PBS reads this as {} seconds, and so does the import; write HH:MM:SS",
                             seconds));
  }
  setting.assign(setting.config.*member, seconds);
}

std::int64_t read_count(const Setting& setting, std::int64_t least) {
  const std::int64_t count = std::clamp(setting.line.number(), least, largest_number);
  if (!setting.line.is_whole_number() || count != setting.line.number()) {
    setting.note(
        fmt::format("imported as {}, which is what it comes to in PBS; write a whole "
                    "number from {}",
                    count, least));
  }
  return count;
}

void read_unknown_shares(const Setting& setting) {
  setting.config.unknown_shares = read_count(setting, 0);
}

// PBS tests the limit after each job, so even 0 lets one through.
void read_max_job_check(const Setting& setting) {
  setting.config.max_job_check = setting.value == "ALL_JOBS" ? 0 : read_count(setting, 1);
}

void read_decay_factor(const Setting& setting) {
  char* end = nullptr;
  const double factor = std::strtod(setting.value.c_str(), &end);
  const auto rounded = static_cast<float>(std::clamp(factor, 0.0, 1.0));
  if (*end == '\0' && rounded > 0 && rounded < 1) {
    setting.config.fairshare_decay_factor = rounded;
  } else {
    setting.drop("the factor must lie between 0 and 1");
  }
}

void read_entity(const Setting& setting) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> entities{{
      {"euser", "user"},
      {"egroup", "group"},
      {"Account_Name", "account_or_group_user"},
      {"queue", "queue"},
      {"egroup:euser", "group_user"},
  }};
  for (const auto& [entity, share_by] : entities) {
    if (entity == setting.value) {
      setting.config.share_by = share_by;
      return;
    }
  }
  setting.note(
      "not one of euser, egroup, Account_Name, queue and egroup:euser; imported as egroup:euser, "
      "which PBS uses for a job that has no such attribute");
  setting.config.share_by = "group_user";
}

void read_usage_res(const Setting& setting) {
  try {
    const Formula usage(setting.value);
    for (const std::string& name : usage.variables()) {
      if (const std::optional<std::string> remark = remark_on_variable(name)) {
        setting.note(*remark);
      }
    }
    setting.config.fairshare_usage_res = setting.value;
  } catch (const FormulaError& error) {
    setting.note(fmt::format("{}; imported as 0, which PBS makes of an error", error.what()));
    setting.config.fairshare_usage_res = "0";
  }
}

// Unlike other lines, these add up.
void read_resources(const Setting& setting) {
  constexpr std::array expected{"ncpus"sv, "mem"sv, "ngpus"sv, "arch"sv, "host"sv,
                                "vnode"sv, "aoe"sv, "eoe"sv,   ""sv};
  std::vector<std::string> names;
  std::vector<std::string> others;
  for (std::string& name : boost::split(names, setting.value, boost::is_any_of(","))) {
    boost::trim(name);
    setting.config.resources.insert(name);
    if (std::ranges::find(expected, name) == expected.end()) {
      others.push_back(name);
    }
  }
  if (!others.empty()) {
    setting.file.note(setting.line.source.number,
                      fmt::format("resources: runorder counts ncpus, mem and ngpus only, and "
                                  "leaves it to the host to check {}",
                                  fmt::join(others, ", ")));
  }
}

std::optional<std::string> direction_of(const std::string& word) {
  constexpr std::array spellings{"HIGH"sv, "High"sv, "high"sv, "LOW"sv, "Low"sv, "low"sv};
  if (std::ranges::find(spellings, word) == spellings.end()) {
    return std::nullopt;
  }
  return ascii::to_lower(word);
}

void read_sort_key(const Setting& setting) {
  const std::vector<std::string> words = words_of(setting.value);
  const std::optional<std::string> direction =
      words.size() < 2 ? std::nullopt : direction_of(words[1]);
  if (!direction) {
    setting.drop(R"(write "name HIGH" or "name LOW", with the quotes)");
    return;
  }
  // The one setting that a bad suffix voids (test: ASortKeyWithABadSuffixIsDropped).
  if (setting.line.has_bad_suffix()) {
    setting.drop("only prime, non_prime, all or none may follow a sort key, and no comment");
    return;
  }
  const std::optional<std::string> variable = sort_variable(words[0]);
  if (!variable) {
    setting.note(
        fmt::format("dropped: unless it is a resource of the site, which runorder cannot "
                    "tell from its own variable, {} as a sort key changes nothing in PBS",
                    words[0]));
    return;
  }
  if (!is_built_in_variable(*variable)) {
    setting.note(remark_on_variable(*variable).value_or(""));
  }
  for (const Period period : both_periods) {
    if (setting.line.applies_in(period)) {
      setting.config.job_sort_key[period].push_back({*variable, *direction});
    }
  }
}

void without_bearing(const Setting& setting) { setting.list_as_without_bearing(); }

// The keys from here on ordered jobs in older releases, or would seem to.
void read_help_starving_jobs(const Setting& setting) {
  if (setting.line.number() != 0) {
    setting.note(
        "dropped, as in OpenPBS 23. Older releases put starving jobs first: for that, set "
        "max_wait_seconds to your max_starve");
  }
  setting.list_as_without_bearing();
}

void read_sort_queues(const Setting& setting) {
  if (setting.line.number() == 0) {
    setting.drop("queues always go by their priority");
  }
  setting.list_as_without_bearing();
}

void read_preempt_queue_prio(const Setting& setting) {
  if (setting.value != "150") {
    setting.drop("it is now set with qmgr; pass that value as --preempt-queue-prio");
  }
  setting.list_as_without_bearing();
}

void read_preempt_prio(const Setting& setting) {
  if (boost::erase_all_copy(setting.value, " ") != "express_queue,normal_jobs") {
    setting.drop("it is now set with qmgr; runorder supports only \"express_queue, normal_jobs\"");
  }
  setting.list_as_without_bearing();
}

void read_peer_queue(const Setting& setting) {
  setting.note("not supported: runorder orders the jobs of one server only");
}

// What becomes of `prime` or `non_prime` after the value.
enum class SuffixUse : std::uint8_t { honoured, ignored, immaterial };

struct Key {
  std::string_view name;
  void (*read)(const Setting&) = without_bearing;
  SuffixUse suffix = SuffixUse::immaterial;
};

using C = SchedConfig;
constexpr std::array keys{
    Key{"round_robin", read_boolean<&C::round_robin>, SuffixUse::honoured},
    Key{"by_queue", read_boolean<&C::by_queue>, SuffixUse::honoured},
    Key{"strict_ordering", read_boolean<&C::strict_ordering>, SuffixUse::honoured},
    Key{"strict_fifo", read_boolean<&C::strict_fifo>, SuffixUse::honoured},
    Key{"fair_share", read_boolean<&C::fair_share>, SuffixUse::honoured},
    Key{"backfill", read_boolean<&C::backfill>, SuffixUse::honoured},
    Key{"backfill_prime", read_boolean<&C::backfill_prime>, SuffixUse::honoured},
    Key{"preemptive_sched", read_boolean<&C::preemptive_sched>, SuffixUse::honoured},
    Key{"prime_spill", read_time<&C::prime_spill>, SuffixUse::honoured},
    Key{"prime_exempt_anytime_queues", read_boolean<&C::prime_exempt_anytime_queues>,
        SuffixUse::ignored},
    Key{"primetime_prefix", read_text<&C::primetime_prefix>, SuffixUse::ignored},
    Key{"nonprimetime_prefix", read_text<&C::nonprimetime_prefix>, SuffixUse::ignored},
    Key{"dedicated_prefix", read_text<&C::dedicated_prefix>, SuffixUse::ignored},
    Key{"resources", read_resources, SuffixUse::ignored},
    Key{"max_job_check", read_max_job_check, SuffixUse::ignored},
    Key{"fairshare_entity", read_entity, SuffixUse::ignored},
    Key{"fairshare_usage_res", read_usage_res, SuffixUse::ignored},
    Key{"fairshare_decay_time", read_time<&C::fairshare_decay_time>, SuffixUse::ignored},
    Key{"half_life", read_time<&C::fairshare_decay_time>, SuffixUse::ignored},
    Key{"fairshare_decay_factor", read_decay_factor, SuffixUse::ignored},
    Key{"unknown_shares", read_unknown_shares, SuffixUse::ignored},
    Key{"fairshare_enforce_no_shares", read_boolean<&C::fairshare_enforce_no_shares>,
        SuffixUse::ignored},
    Key{"job_sort_key", read_sort_key},  // sees to its own suffix
    Key{"help_starving_jobs", read_help_starving_jobs},
    Key{"sort_queues", read_sort_queues},
    Key{"preempt_queue_prio", read_preempt_queue_prio},
    Key{"preempt_prio", read_preempt_prio},
    Key{"peer_queue", read_peer_queue},
    Key{"allow_aoe_calendar"},
    Key{"log_filter"},
    Key{"max_starve"},
    Key{"node_group_key"},
    Key{"node_sort_key"},
    Key{"preempt_attempts"},
    Key{"preempt_order"},
    Key{"preempt_sort"},
    Key{"provision_policy"},
    Key{"resource_unset_infinite"},
    Key{"resv_confirm_ignore"},
    Key{"server_dyn_res"},
    Key{"smp_cluster_dist"},
    Key{"sort_nodes"},
    Key{"update_comments"},
};

const Key* find_key(std::string_view name) {
  const auto* found = std::ranges::find(keys, name, &Key::name);
  return found == keys.end() ? nullptr : found;
}

void check_suffix(const Setting& setting, SuffixUse use) {
  const SchedConfigLine& line = setting.line;
  if (use == SuffixUse::immaterial || !line.suffix) {
    return;
  }
  if (line.has_bad_suffix()) {
    setting.note(fmt::format(
        "PBS takes \"{}\" for the whole value and applies it in both periods, and so does the "
        "import; only prime, non_prime, all or none may follow, and a value with spaces needs "
        "quotes",
        setting.value));
  } else if (use == SuffixUse::ignored &&
             !(line.applies_in(Period::prime) && line.applies_in(Period::non_prime))) {
    setting.note("PBS applies this setting in both periods, and so does the import");
  } else if (line.surplus && !line.surplus->starts_with('#')) {
    setting.note(fmt::format("PBS ignores all after \"{}\", and so does the import", *line.suffix));
  }
}

}  // namespace

bool is_sched_config_key(std::string_view name) { return find_key(name) != nullptr; }

void apply_line(const SchedConfigLine& line, const SourceFile& file, SchedConfig& config) {
  const Key* key = find_key(line.name);
  if (key == nullptr) {
    const std::string lower = ascii::to_lower(line.name);
    file.note(line.source, find_key(lower) != nullptr
                               ? "dropped, as in PBS: letter case matters; write " + lower
                               : "dropped, as in PBS: OpenPBS 23 has no such setting");
  } else if (!line.value) {
    file.note(line.source, "dropped, as in PBS: it has no value");
  } else {
    const Setting setting{line, *line.value, file, config};
    key->read(setting);
    check_suffix(setting, key->suffix);
  }
}

}  // namespace runorder::harness::pbs_import
