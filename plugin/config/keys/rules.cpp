#include <type_traits>

#include "core/model/limits.h"
#include "core/text/quote.h"
#include "plugin/config/keys/key_table.h"
#include "plugin/config/keys/sections.h"
#include "plugin/config/keys/variables.h"
#include "plugin/config/reader_limits.h"

namespace runorder::config {
namespace {

struct RuleKey {
  std::string_view name;
  void (*read)(const Value& value, Rules& rules, const Config& config);
  std::string (*show)(const Rules& rules, const Config& config);
};

template <auto Member>
constexpr RuleKey boolean(std::string_view name) {
  return {name, [](const Value& value, Rules& to, const Config&) { to.*Member = value.boolean(); },
          [](const Rules& rules, const Config&) -> std::string {
            return std::optional<bool>(rules.*Member).value_or(false) ? "true" : "false";
          }};
}

template <auto Member, std::int64_t Least, std::int64_t Most>
constexpr RuleKey integer(std::string_view name) {
  return {name,
          [](const Value& value, Rules& to, const Config&) {
            using Integer = std::remove_reference_t<decltype(to.*Member)>;
            to.*Member = static_cast<Integer>(value.integer(Least, Most));
          },
          [](const Rules& rules, const Config&) { return std::to_string(rules.*Member); }};
}

template <auto Member, auto Read>
void assign(const Value& value, Rules& rules, const Config& config) {
  rules.*Member = Read(value, config);
}

void add_to_list(std::string& entries, std::string_view text) {
  entries.append(entries.empty() ? "" : ", ").append(quote(text));
}

std::string show_formula(const Rules& rules, const Config& /*config*/) {
  return quote(rules.formula ? rules.formula->formula.text() : "");
}

std::string show_fair_share(const Rules& rules, const Config& config) {
  return quote(rules.fair_share == no_policy ? "" : config.policies[rules.fair_share].name);
}

std::string show_sort_keys(const Rules& rules, const Config& config) {
  std::string entries;
  for (const SortKey& key : rules.sort_keys) {
    add_to_list(entries, std::string(name_of(key.variable, config.site_resources)) +
                             (key.direction == Direction::high ? " high" : " low"));
  }
  return "[" + entries + "]";
}

constexpr std::array<std::string_view, 3> resource_names{"ncpus", "mem", "ngpus"};
constexpr std::array resource_flags{&CountedResources::ncpus, &CountedResources::mem,
                                    &CountedResources::ngpus};

void read_resources(const Value& list, Rules& rules, const Config& /*config*/) {
  rules.resources = {false, false, false};
  for (const Value& entry : list.list(limits::site_resources)) {
    rules.resources.*resource_flags.at(entry.choice(resource_names)) = true;
  }
}

std::string show_resources(const Rules& rules, const Config& /*config*/) {
  std::string entries;
  for (std::size_t at = 0; at < resource_names.size(); ++at) {
    if (rules.resources.*resource_flags.at(at)) {
      add_to_list(entries, resource_names.at(at));
    }
  }
  return "[" + entries + "]";
}

constexpr std::array rule_table{
    boolean<&Rules::round_robin>("round_robin"),
    boolean<&Rules::round_robin_resume>("round_robin_resume"),
    boolean<&Rules::by_queue>("by_queue"),
    boolean<&Rules::express_queues>("express_queues"),
    integer<&Rules::express_priority, INT32_MIN, INT32_MAX>("express_priority"),
    RuleKey{"formula", assign<&Rules::formula, read_formula>, show_formula},
    RuleKey{"fair_share", assign<&Rules::fair_share, read_policy_name>, show_fair_share},
    RuleKey{"sort_keys", assign<&Rules::sort_keys, read_sort_keys>, show_sort_keys},
    integer<&Rules::max_wait_seconds, 0, limits::option_seconds>("max_wait_seconds"),
    integer<&Rules::max_wait_user_percent, 1, 100>("max_wait_user_percent"),
    boolean<&Rules::strict_ordering>("strict_ordering"),
    boolean<&Rules::strict_per_queue>("strict_per_queue"),
    integer<&Rules::backfill_depth, 0, limits::backfill_depth>("backfill_depth"),
    boolean<&Rules::backfill>("backfill"),
    boolean<&Rules::backfill_prime>("backfill_prime"),
    integer<&Rules::prime_spill_seconds, 0, limits::option_seconds>("prime_spill_seconds"),
    boolean<&Rules::prime_exempt_anytime_queues>("prime_exempt_anytime_queues"),
    RuleKey{"resources", read_resources, show_resources},
    integer<&Rules::max_job_check, 0, UINT32_MAX>("max_job_check"),
    integer<&Rules::set_aside_after, 0, INT32_MAX>("set_aside_after"),
    integer<&Rules::set_aside_seconds, 1, limits::option_seconds>("set_aside_seconds"),
};

}  // namespace

KeyNames rule_keys() { return names_in(rule_table); }

void read_rules(Reading& reading) {
  Config& config = reading.loaded.config;
  const Rules defaults;
  for (const RuleKey& key : rule_table) {
    if (const auto option = reading.root.find(key.name)) {
      for_each_period(*option, [&](const Value& value, Period period) {
        key.read(value, config.rules[period], config);
      });
    }
    SettingRow row{std::string(key.name), key.show(config.rules.prime, config),
                   key.show(config.rules.non_prime, config)};
    row.is_default =
        row.prime_value == row.non_prime_value && row.prime_value == key.show(defaults, config);
    reading.loaded.settings.push_back(std::move(row));
  }
}

}  // namespace runorder::config
